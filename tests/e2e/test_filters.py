"""Templates and Lua filters, through a replay."""
import csv
import re

from harness import ROOT, TwinqCase

ONE_NODE = "nodes: {std: {count: 1, cores: 4, memory: 8G}}\n"
EXAMPLE = ROOT / "examples/filters.yaml"

# While the filter turns `picky` away, `large` needs some of its cores and `small` does not.
CONTENDERS = """jobs:
  - {job: picky, name: picky, submit: 0, cores: 2, runtime: 10, limit: 10}
  - {job: large, name: large, submit: 0, cores: 3, runtime: 20, limit: 20}
  - {job: small, name: small, submit: 0, cores: 1, runtime: 5, limit: 5}
"""


class FilterCase(TwinqCase):
    def rows(self, jobs, *options, name="jobs.yaml"):
        self.write(name, jobs)
        output = self.twinq("run", name, *options, "--check", "--jobs", "-").stdout
        return list(csv.DictReader(output.splitlines(keepends=True)))

    def filtered(self, jobs, lua, *options, site=ONE_NODE, name="jobs.yaml"):
        self.write("filter.lua", lua)
        self.write("site.yaml", site + "policy: {filter: filter.lua}\n")
        return self.rows(jobs, "-c", "site.yaml", *options, name=name)

    @staticmethod
    def starts(rows):
        return {row["job"]: float(row["start"]) for row in rows if row["start"]}


class Templates(FilterCase):
    SITE = ONE_NODE + """templates:
  usual: {default: true, defaults: {cores: 2, limit: 50}, constraints: {max_time: 1h}}
  staff: {users: [u1], defaults: {priority: 9}}
"""

    def setUp(self):
        super().setUp()
        self.write("site.yaml", self.SITE)

    def test_a_table_takes_the_default_template(self):
        rows = self.rows("job,submit,runtime,limit\na,0,80,\nb,0,10,2h\n", "-c", "site.yaml",
                         name="jobs.csv")
        by_job = {row["job"]: row for row in rows}
        self.assertEqual([by_job["a"][key] for key in ("cores", "limit", "end", "outcome")],
                         ["2", "50", "50", "timeout"])
        self.assertEqual(by_job["b"]["outcome"], "rejected")
        self.assertEqual(by_job["b"]["message"], 'template "usual": limit 2h is over max_time 1h')

    def test_access_and_defaults(self):
        rows = self.rows("""jobs:
  - {job: first, cores: 4, runtime: 10}
  - {job: staff, cores: 4, runtime: 10, template: staff, user: u1}
  - {job: modest, cores: 4, runtime: 10, template: staff, user: u1, priority: 0}
  - {job: stranger, runtime: 10, template: staff, user: u2}
  - {job: lost, runtime: 10, template: absent}
""", "-c", "site.yaml")
        self.assertEqual(self.starts(rows), {"staff": 0, "first": 10, "modest": 20})
        self.assertEqual({row["job"]: row["message"] for row in rows if not row["start"]},
                         {"stranger": 'user "u2" may not use template "staff"',
                          "lost": 'the site has no template "absent"'})

    def test_max_nodes_counts_the_nodes_that_a_request_needs(self):
        self.write("site.yaml", "nodes: {std: {count: 4, cores: 4}}\n"
                                "templates: {t: {default: true, constraints: {max_nodes: 2}}}")
        rows = self.rows("""jobs:
  - {job: fits, vnodes: 8, runtime: 1}
  - {job: wide, total_cores: 9, runtime: 1}
""", "-c", "site.yaml")
        self.assertEqual({row["job"]: row["message"] for row in rows},
                         {"fits": "", "wide": 'template "t": nodes 3 is over max_nodes 2'})

    def test_a_job_keeps_to_the_listed_locations(self):
        self.write("site.yaml", """nodes:
  a: {count: 1, cores: 1, location: east}
  b: {count: 1, cores: 1, location: west}
  c: {count: 1, cores: 1, location: north}
templates: {t: {default: true, constraints: {locations: [west, north]}}}
""")
        rows = self.rows("job,submit,runtime\nx,0,9\ny,0,9\nz,0,9\n", "-c", "site.yaml",
                         name="jobs.csv")
        self.assertEqual([(row["nodes"], row["start"]) for row in rows],
                         [("b1*1", "0"), ("c1*1", "0"), ("b1*1", "9")])


class Submission(FilterCase):
    def test_it_accepts_changes_and_rejects(self):
        rows = self.filtered(CONTENDERS, """function submit(job)
          if job.name == "picky" then return reject("no, " .. job.name) end
          if job.name == "small" then job.priority = 1 job.tasks[1].cores = 4 end
        end""")
        self.assertEqual(self.starts(rows), {"small": 0, "large": 5})
        self.assertEqual([(row["outcome"], row["message"]) for row in rows if not row["start"]],
                         [("rejected", "no, picky")])

    def test_it_can_give_a_plain_job_structure(self):
        rows = self.filtered("job,submit,runtime,limit\na,0,30,10\n", """function submit(job)
          job.hold_until = 7
          job.tasks[1].retries, job.tasks[1].retry_time_factor = 1, 4
        end""", name="jobs.csv")
        self.assertEqual([(row["start"], row["limit"], row["outcome"]) for row in rows],
                         [("7", "10", "timeout"), ("17", "40", "completed")])

    def test_it_knows_other_jobs_by_name(self):
        rows = self.filtered(CONTENDERS, """function submit(job, cluster)
          if job.name == "small" then return reject(cluster.jobs[2].name) end
        end""")
        self.assertEqual([row["message"] for row in rows if not row["start"]], ["large"])

    def test_no_filter_learns_a_run_time(self):
        lua = """function submit(job) assert(job.limit == nil and job.tasks[1].limit == nil) end
                 function activate(job) return fail(tostring(job.limit or job.task.limit)) end"""
        for name, jobs in (("jobs.csv", "job,submit,runtime\na,0,77\n"),
                           ("jobs.yaml", "{job: a, tasks: [{runtime: 77, sweep: 1-2}]}")):
            rows = self.filtered(jobs, lua, name=name)
            self.assertEqual({row["message"] for row in rows}, {"nil"}, name)

    def test_an_error_names_the_line_and_the_job(self):
        self.write("site.yaml", ONE_NODE + "policy: {filter: filter.lua}\n")
        self.write("jobs.csv", "job,submit,runtime,user\na,3,1,u1\n")
        for function in ("submit", "activate"):
            self.write("filter.lua", f"function {function}(job)\n  return job.usr\nend")
            done = self.twinq("run", "jobs.csv", "-c", "site.yaml", status=2)
            self.assertIn('filter.lua:2: the job has no field "usr"; the nearest is "user" '
                          "(for a job submitted at 3 s by u1)", done.stderr)


class Activation(FilterCase):
    def turned_away(self, verdict, *options):
        return self.filtered(CONTENDERS, f"""function activate(job, cluster)
          if job.name == "picky" and cluster.now < 100 then return {verdict} end
          return start()
        end""", *options)

    def test_block_stops_the_queue(self):
        for preset in ("fcfs", "easy", "conservative"):
            starts = self.starts(self.turned_away("block(50)", "-p", preset))
            self.assertEqual((starts["picky"], starts["large"]), (100, 110), preset)
            self.assertGreaterEqual(starts["small"], 100, preset)

    def test_keep_leaves_the_rest_to_others(self):
        starts = self.starts(self.turned_away("keep(5)"))
        self.assertEqual(starts, {"picky": 100, "large": 110, "small": 0})

    def test_hold_gives_the_nodes_to_others(self):
        self.assertEqual(self.starts(self.turned_away("hold()")),
                         {"picky": 900, "large": 0, "small": 0})

    def test_fail_ends_the_job(self):
        rows = self.turned_away("fail('not now')")
        self.assertEqual(self.starts(rows), {"large": 0, "small": 0})
        self.assertEqual([row["message"] for row in rows if row["job"] == "picky"], ["not now"])

    def test_a_job_is_not_turned_away_for_ever(self):
        for verdict in ("block", "keep", "hold"):
            rows = self.filtered("""jobs:
  - {job: a, name: a, runtime: 1}
  - {job: b, runtime: 1, after: {failure: a}}
""", f"function activate(job) if job.name == 'a' then return {verdict}('1d') end end")
            self.assertEqual(self.starts(rows), {"b": 30 * 86400}, verdict)

    def test_it_sees_the_instance_and_the_queue(self):
        rows = self.filtered("""jobs:
  - {job: old, name: old, user: u2, cores: 1, runtime: 100}
  - {job: new, name: new, submit: 5, tasks: [{name: part, sweep: 1-2, runtime: 9, limit: 20}]}
  - {job: later, name: later, submit: 5, hold_until: 50, runtime: 1}
""", """function activate(job, cluster)
          if not job.growing then return end
          local seen = job.task.name .. " " .. job.limit .. " " .. cluster.idle.cores
          for _, other in ipairs(cluster.jobs) do
            seen = seen .. ", " .. other.name .. " " .. other.state .. " " .. other.using.cores
          end
          return fail(seen)
        end""")
        self.assertIn("part 20.0 2.0, old running 1.0, new running 1.0, later held 0.0",
                      [row["message"] for row in rows])


class Examples(FilterCase):
    def test_each_step_goes_to_its_kind_of_node(self):
        rows = self.rows("""job: genome
template: workflow
tasks:
  - {name: basecall, runtime: 10}
  - {name: Align-1, after: [basecall], runtime: 10}
  - {name: assemble, after: [Align-1], runtime: 10}
  - {name: sort, memory: 200G, runtime: 10}
  - {name: plot, features: himem, runtime: 10}
""", "-c", EXAMPLE)
        self.assertEqual({row["task"]: (re.match("[a-z]+", row["nodes"])[0], row["cores"])
                          for row in rows},
                         {"basecall": ("gpu", "4"), "Align-1": ("std", "8"),
                          "assemble": ("himem", "16"), "sort": ("himem", "1"),
                          "plot": ("himem", "1")})

    def test_an_urgent_job_makes_room(self):
        rows = self.rows("""jobs:
  - {job: wide, nodes: 11, cores: 32, runtime: 1000}
  - {job: latest, submit: 1, cores: 32, runtime: 1000}
  - {job: waiting, submit: 2, cores: 1, runtime: 10, limit: 10}
  - {job: urgent, submit: 50, template: urgent, account: clinic, cores: 16, runtime: 100}
""", "-c", EXAMPLE)
        self.assertEqual(sorted((float(row["start"]), row["job"], row["outcome"]) for row in rows),
                         [(0, "wide", "completed"), (1, "latest", "preempted"),
                          (50, "urgent", "completed"), (80, "waiting", "completed"),
                          (150, "latest", "completed")])

    def test_the_examples_in_the_manual_run(self):
        examples = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/filters.md").read_text(), re.S)
        self.assertEqual(len(examples), 2)
        jobs = """jobs:
  - {job: a, gpus: 1, limit: 2h, runtime: 100}
  - {job: b, gpus: 2, limit: 2h, runtime: 100}
  - {job: c, limit: 4d, runtime: 100}
"""
        wanted = ({"a": 0, "b": 0}, {"a": 0, "b": 600, "c": 0})
        for example, starts in zip(examples, wanted):
            self.write("site.yaml", "nodes: {gpu: {count: 1, cores: 4, gpus: 4}}\n" + example)
            self.assertEqual(self.starts(self.rows(jobs, "-c", "site.yaml")), starts)
