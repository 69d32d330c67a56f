"""Each word of the sources' tables of keys, columns, formats and the like stands as code on a page
that is meant to describe it. Whether the page says the truth of it is for other tests."""
import re
import unittest

from harness import ROOT
from pages import code, read

# Patterns for tables, with a pattern for the words in one.
STRING = r'"([a-z][\w.+-]*)"'
ROW = r"\{ " + STRING
VOCABULARY = r"TQ_VOCABULARY\((?!\w*spellings)[^)]*\)|#define \w*(?:KEYS|ACTIONS)\s[^;()]*", STRING
NAMES = r"const names\[\w*(?: \+ 1)?\] = [^;]*", STRING
ROWS = r"(?s).+", ROW
NUMBERED = r"\[TQ_\w+\] = .*", ROW
FIELDS = r"struct tq_field \w+\[\] = [^;]*", ROW
POLICY = r"\.name = .*|\.keys = .*", STRING
FURTHER = r"further\[\] = [^;]*", ROW
FORMAT = r"struct tq_trace_format \w+ = [^;]*", STRING

TABLES = (
    ("config/accounts_section.c", VOCABULARY, "rules"),
    ("config/credential_keys.h", VOCABULARY, "rules"),
    ("config/events_section.c", VOCABULARY, "nodes"),
    ("config/failures.c", VOCABULARY, "site"),
    ("config/filter_*.c", FIELDS, "filters"),
    ("config/job_keys.c", NUMBERED, "job-files"),
    ("config/job_mounts.c", VOCABULARY, "buckets"),
    ("config/job_running.c", VOCABULARY, "job-files"),
    ("config/job_tree.c", VOCABULARY, "job-files"),
    ("config/limits.c", VOCABULARY, "rules"),
    ("config/nodes_section.c", VOCABULARY, "site"),
    ("config/policy_cycle.c", ROWS, "slurm"),
    ("config/policy_fairshare.c", VOCABULARY, "fairshare"),
    ("config/policy_preemption.c", VOCABULARY, "preemption"),
    ("config/policy_priority.c", VOCABULARY, "policies scripts"),
    ("config/policy_section.c", VOCABULARY, "site policies scripts"),
    ("config/pools_section.c", VOCABULARY, "preemption"),
    ("config/reservations_section.c", VOCABULARY, "rules"),
    ("config/server_section.c", VOCABULARY, "server cluster"),
    ("config/services_section.c", VOCABULARY, "rules"),
    ("config/sim_section.c", VOCABULARY, "site"),
    ("config/template_values.c", VOCABULARY, "filters"),
    ("config/templates_section.c", VOCABULARY, "filters"),
    ("config/users_section.c", VOCABULARY, "rules"),
    ("core/outcome.c", NAMES, "results"),
    ("core/priority.c", NAMES, "policies"),
    ("policies/*.c", POLICY, "scheduling policies fairshare"),
    ("workloads/*.c", FORMAT, "traces"),
    ("workloads/csv_columns.c", NUMBERED, "traces"),
    ("workloads/map.c", FURTHER, "formats"),
    ("workloads/record_fields.c", NAMES, "accounting"),
    ("analysis/warnings.c", ROWS, "results"),
    ("experiments/gauge.c", NUMBERED, "experiments"),
    ("experiments/study_file.c", VOCABULARY, "sweep"),
)
# Their vocabularies are not of what a user writes.
INTERNAL = {"config/draft_write.c", "config/hpc_spelling.c"}


def words_of(sources, pattern):
    table_pattern, word_pattern = pattern
    return {word for source in ROOT.glob(sources)
            for table in re.findall(table_pattern, read(source))
            for word in re.findall(word_pattern, table)}


def words_on(names):
    text = " ".join(text for name in names.split() for text in code(ROOT / f"docs/{name}.md"))
    return {*re.findall(r"[\w.+-]+", text), *re.findall(r"\w+", text)}


class CompletenessTest(unittest.TestCase):
    def test_every_word_is_on_its_page(self):
        for sources, pattern, pages in TABLES:
            with self.subTest(sources, pages=pages):
                words = words_of(sources, pattern)
                self.assertTrue(words, "its table is not found")
                self.assertEqual(sorted(words - words_on(pages)), [])

    def test_every_vocabulary_of_a_file_has_a_page(self):
        sources = {str(source.relative_to(ROOT)) for source in ROOT.glob("config/*.c")}
        unlisted = sources - INTERNAL - {table[0] for table in TABLES}
        self.assertEqual([source for source in unlisted if words_of(source, VOCABULARY)], [])
