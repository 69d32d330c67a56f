"""An attempt's output and its use on each node, through the API and jobvis."""
import json
import os
import shutil
import sqlite3
import unittest
from contextlib import closing
from xml.etree import ElementTree

from running import python
from served import USERS, needs_root, until_exists
from web import WebCase

SITE = "nodes:\n  box: {count: 40, cores: 2, memory: 1G}\nserver: {sample_interval: 0.05s}\n"
PIECE = 256 << 10


def hog_on(variable, value):
    """Only where the variable has that value, it takes 60 MiB and 0.2 s of CPU time."""
    hog = python("import os, time\nx = b'x' * (60 << 20)\nwhile time.process_time() < 0.2: pass\n"
                 "while not os.path.exists('go'): time.sleep(0.05)")
    return f'if [ "${variable}" = {value} ]; then {hog}; else {until_exists("go")}; fi'


def peak_mib(node):
    return max((memory_mib for *_, memory_mib in node["points"]), default=0)


def cpu_ms(node):
    starts = [0] + [ran_ms for ran_ms, *_ in node["points"]]
    return sum((ran_ms - start) * millicores
               for start, (ran_ms, millicores, _) in zip(starts, node["points"])) / 1000


class Output(WebCase):
    def test_a_file_is_read_in_pieces_of_whole_characters_as_it_grows(self):
        self.serve(SITE)
        number = self.submit(f"echo oops >&2; {until_exists('go')}", stdout="out")
        file = self.folder / "out"
        self.until(lambda: self.attempts(number), "it starts")
        self.until(lambda: self.api("output", job=number, stream="stderr")["text"], "it writes")

        def read(**request):
            reply = self.api("output", job=number, **request)
            return reply["text"], reply["offset"], reply["next"], reply["size"]

        file.unlink()
        self.assertEqual(read(offset=5), ("", 0, 0, 0))
        file.write_bytes(b"<b>\0\xff\xed\xa0\x80\xc3\xa9\xe2\x82")
        self.assertEqual(read(), ("<b>" + "\ufffd" * 5 + "é", 0, 10, 12))
        self.assertEqual(read(offset=10), ("", 10, 10, 12))
        file.write_text("€" * PIECE)
        self.assertEqual(read(offset=0), ("€" * (PIECE // 3), 0, PIECE - 1, 3 * PIECE))
        self.assertEqual(read(), ("€" * (PIECE // 3), 2 * PIECE + 1, 3 * PIECE, 3 * PIECE))
        self.assertEqual(self.command("twinq", "logs", number).stdout, "€" * PIECE)
        lines = self.command("twinq", "logs", "--json", number).stdout.splitlines()
        self.assertEqual("".join(json.loads(line)["text"] for line in lines), "€" * PIECE)
        file.unlink()
        os.mkfifo(file)
        self.assertEqual(read(), ("", 0, 0, 0))
        file.unlink()
        file.write_bytes(b"new\xe2")
        self.assertEqual(read(offset=PIECE), ("new", 0, 3, 4))
        self.assertNotIn("is_finished", self.api("output", job=number))
        self.write("go", "")
        self.reaches(number)
        self.assertEqual(read(offset=3), ("\ufffd", 3, 4, 4))
        self.assertTrue(self.api("output", job=number)["is_finished"])
        file.unlink()
        self.assertIn("No such file", self.api("output", 409, job=number)["message"])

    def test_one_attempt_and_vnode_is_chosen(self):
        self.serve(SITE)
        held = self.submit("true", hold=True)
        sweep = self.submit("echo $TWINQ_INDEX $TWINQ_VNODE", sweep="1-3", nodes=2, run_on="all")
        self.reaches(sweep)
        first = self.attempts(sweep)[0]["id"]
        self.assertEqual(self.api("output", job=sweep, attempt=first, vnode=1)["text"], "1 1\n")
        self.assertEqual(self.api("output", job=sweep)["text"], "3 0\n")
        self.assertEqual(self.api("usage", job=sweep, attempt=first)["attempt"], first)
        self.assertEqual(self.api("usage", job=held), {"ok": True, "nodes": []})
        for status, cause, request in (
                (409, "has not run", {"job": held}), (404, "not known", {"job": 99}),
                (404, "no attempt", {"job": held, "attempt": first}), (400, '"job"', {}),
                (400, "vnode 2", {"job": sweep, "vnode": 2}),
                (400, '"offset"', {"job": sweep, "offset": -1}),
                (400, '"attempt"', {"job": sweep, "attempt": "x"}),
                (400, '"stream"', {"job": sweep, "stream": "vnode"})):
            self.assertIn(cause, self.api("output", status, **request)["message"])

    @needs_root
    def test_a_file_is_opened_with_the_rights_of_who_asks(self):
        self.share_programs()
        self.serve(SITE)
        self.write("secret", "hush", 0o600)
        self.command("twinq", "submit", "--wait", "ln -sf secret twinq-1.out", user=USERS[0])
        owner, other = (self.sign_in(user=user) for user in USERS)
        self.assertIn("Permission denied", self.api("output", 403, owner, job=1)["message"])
        self.assertIn("only its owner", self.api("output", 403, other, job=1)["message"])
        job = {"command": "true", "stdout": "/dev/stdout", "stderr": "/dev/stderr"}
        self.reaches(self.api("submit", token=owner, submission={"job": job})["id"])
        for stream in ("stdout", "stderr"):  # and not the server's log
            self.assertEqual(self.api("output", token=owner, job=2, stream=stream)["text"], "")


class Usage(WebCase):
    def assert_hog_is_on(self, number, place):
        def nodes_once_it_shows():
            nodes = self.api("usage", job=number)["nodes"]
            return sum(map(cpu_ms, nodes)) >= 150 and max(map(peak_mib, nodes)) >= 55 and nodes
        nodes = self.until(nodes_once_it_shows, "it is measured")
        self.assertEqual([peak_mib(node) >= 55 for node in nodes],
                         [at == place for at in range(len(nodes))], nodes)
        self.until(lambda: cpu_ms(self.api("usage", job=number)["nodes"][place]) >= 150,
                   "its node has its CPU time")
        self.assertEqual([node["node"] for node in nodes],
                         [run["node"] for run in self.attempts(number)[0]["runs"]])

    def test_processes_count_for_their_nodes_across_a_restart(self):
        self.serve(SITE)
        size = {"nodes": 3, "cores": 1, "memory": "200M"}
        spread = self.submit(hog_on("TWINQ_VNODE", 2), run_on="all", **size)
        alone = self.submit(hog_on("TWINQ_VNODE", 0), **size)
        self.assert_hog_is_on(spread, 2)
        self.stop_server()
        self.serve(SITE)
        self.assert_hog_is_on(alone, 0)
        self.write("go", "")
        self.reaches(spread)
        self.assert_hog_is_on(spread, 2)
        usage = self.api("usage", job=spread)
        self.assertEqual({(node["millicores"], node["memory_mib"]) for node in usage["nodes"]},
                         {(1000, 200)})
        self.assertEqual({"ok": True, **json.loads(self.command("jobvis", "--json", 1).stdout)},
                         usage)
        text = self.command("jobvis", f"{spread}.head").stdout
        self.assertLessEqual(max(map(len, text.splitlines())), 80)
        for node in usage["nodes"]:
            self.assertRegex(text, rf"\n{node['node']}\n  CPU, cores: mean [\d.]+ of 1 +"
                                   rf"Memory, MiB: peak {peak_mib(node)} of 200\n")
        self.assertIn("200 +" + "-" * 30, text)
        self.command("twinq", "jobvis", spread, "-o", "use.svg")
        picture = ElementTree.parse(self.folder / "use.svg").getroot()
        words = [text.strip() for text in picture.itertext()]
        for word in ("CPU (cores)", "Memory (MiB)", "asked for", usage["nodes"][2]["node"]):
            self.assertIn(word, words)

    @needs_root
    def test_nodes_are_told_apart_without_cgroups(self):
        self.share_programs()
        self.serve(SITE, user=USERS[0])
        self.command("twinq", "submit", "--set", "nodes=2", "--set", "run_on=all",
                     hog_on("TWINQ_VNODE", 1), user=USERS[0])
        self.assert_hog_is_on(1, 1)

    @unittest.skipUnless(shutil.which("mpiexec"), "needs MPI")
    def test_ranks_count_for_their_lines_of_the_node_file(self):
        self.serve(SITE)
        self.write("rank", hog_on("{OMPI_COMM_WORLD_RANK-$PMI_RANK}", 2))
        self.assert_hog_is_on(self.submit("mpiexec sh rank", nodes=2, cores=2), 1)
        self.assert_hog_is_on(self.submit("mpiexec -n 3 sh rank", nodes=2, cores=2), 0)

    def test_one_node_very_many_and_an_attempt_of_an_earlier_release(self):
        self.serve(SITE)
        jobs = [self.submit(until_exists("go"), nodes=count, cores=1) for count in (1, 34, 2)]
        for number in jobs:
            self.until(lambda: any(map(peak_mib, self.api("usage", job=number)["nodes"])),
                       "it is sampled")
        self.write("go", "")
        for number in jobs:
            self.reaches(number)
        self.stop_server()
        with closing(sqlite3.connect(self.state / "store.db")) as store, store:
            store.execute("UPDATE attempts SET samples = ? WHERE job = 3",
                          ["[[0, 0, 9], [1000, 500, 4], [3000, 4500, 7]]"])
        self.serve(SITE)
        one, wide, old = (self.api("usage", job=number) for number in jobs)
        attempt, = self.call("attempts", job=1, with_samples=True)["attempts"]
        self.assertNotIn("node_samples", attempt)
        self.assertEqual([node["node"] for node in one["nodes"]], ["box1"])
        self.assertEqual((len(wide["nodes"]), wide["nodes_left_out"], wide["nodes"][0]["node"]),
                         (33, 2, "all 34 nodes"))
        self.assertEqual(old["nodes"], [{"node": "all 2 nodes", "is_total": True,
                                         "millicores": 2000, "memory_mib": 0,
                                         "points": [[1000, 500, 9], [3000, 2000, 7]]}])
        text = self.command("jobvis", 3).stdout
        self.assertIn("only their sum was recorded", text)
        self.assertIn("mean 1.5 of 2", text)
        self.assertIn("2 +" + "-" * 10 + "=" * 20, text)

    def test_jobvis_chooses_an_attempt_or_says_why_there_is_none(self):
        self.serve(SITE)
        self.submit("true", hold=True)
        self.reaches(self.submit(name="flow", tasks=[
            {"name": "map", "command": "exit $((TWINQ_INDEX == 2))", "sweep": "1-6", "retries": 1},
            {"name": "sum", "command": "true", "after": ["map"]}]))
        for arguments, title in ((["2[2]"], "2[2], flow, task 1 (map), attempt 2"),
                                 (["2[2]", "--attempt", 1], "2[2], flow, task 1 (map), attempt 1"),
                                 (["2[1]"], "2[1], flow, task 1 (map), attempt 1")):
            self.assertIn(title, self.command("jobvis", *arguments).stdout)
        for arguments, status, cause in (
                ([1], 1, "job 1 has not run"), ([2, "--task", "sum"], 1, "has not run"),
                (["2[1]", "--attempt", 2], 1, "no attempt 2"), ([9], 2, "not known"),
                (["2[7]"], 2, "no such member"), ([2, "-o", "use.gif"], 2, ".svg, .png or .pdf"),
                ([], 2, "one job")):
            self.assertIn(cause, self.command("jobvis", *arguments, status=status).stderr)
        self.assertRegex(self.command(self.libexec / "remote/jobvis", "2[1]").stdout,
                         "too soon|CPU, cores")
