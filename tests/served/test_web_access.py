"""Who may reach the web API, and what it refuses."""
import json
import os
import pwd
import re
import signal
import socket
from pathlib import Path

from served import PATIENCE_S, SITE, USERS, needs_root
from web import WebCase

ROUTES = re.findall(r'\{ (?:"(/api/[a-z-]+)"|TQ_METRICS_PATH),',
                    (Path(__file__).parents[2] / "live/web/routes.c").read_text())


def children_of(pid):
    return [int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def is_gone(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except OSError:
        return True


class Access(WebCase):
    def status(self, *arguments, **options):
        return self.fetch(*arguments, **options).status

    def raw(self, head):
        """The first line of the answer to headers alone."""
        with socket.create_connection(("127.0.0.1", self.port), PATIENCE_S) as connection:
            connection.sendall(head.replace("\n", "\r\n").encode())
            return connection.makefile().readline()

    def test_refusals(self):
        self.serve()
        for check in (self.only_static_files_need_no_sign_in, self.other_sites_are_refused,
                      self.mistakes_are_named, self.bodies_are_limited, self.sign_ins_end):
            with self.subTest(check.__name__):
                check()
        self.assertEqual(self.call("jobs", finished_since_ms=0)["jobs"], [])

    def only_static_files_need_no_sign_in(self):
        page = self.fetch("/", token="")
        self.assertEqual((page.status, page.getheader("Content-Type")),
                         (200, "text/html; charset=utf-8"))
        self.assertIn("default-src 'self'", page.getheader("Content-Security-Policy"))
        self.assertEqual(self.status("/app.js", token=""), 200)
        self.assertGreater(len(ROUTES), 14)
        for path in [*(route or "/metrics" for route in ROUTES), "/api/reload", "/../store.db"]:
            for method, token in (("GET", ""), ("POST", self.token[:-1])):
                self.assertEqual(self.status(path, method, token=token), 401, (path, method))
        self.assertEqual(self.status("/api/submit", "POST", "{", token="0.0"), 401)
        self.assertEqual(self.status(f"/api/info?token={self.token}", token=""), 401)
        self.assertIn("Bearer", self.fetch("/api/info", token="").getheader("WWW-Authenticate"))

    def other_sites_are_refused(self):
        own = f"127.0.0.1:{self.port}"
        for headers, status in (
                ({"Origin": f"http://{own}", "Sec-Fetch-Site": "same-origin"}, 200),
                ({"Host": "LocalHost:9", "Origin": "http://localhost:9"}, 200),  # a tunnel
                ({"Host": "[::1]:9"}, 200),
                ({"Host": f"example.org:{self.port}"}, 403),
                ({"Host": "localhost.example.org"}, 403),
                ({"Host": "localhost:1@example.org"}, 403),
                ({"Origin": "http://example.org"}, 403),
                ({"Origin": "http://127.0.0.1:9"}, 403),
                ({"Origin": f"https://{own}"}, 403),
                ({"Origin": "null"}, 403),
                ({"Sec-Fetch-Site": "same-site"}, 403)):
            self.assertEqual(self.status("/api/info", headers=headers), status, headers)
        self.assertEqual(self.status("/", headers={"Host": "example.org"}), 403)
        self.assertEqual(self.status("/", headers={"Sec-Fetch-Site": "cross-site"}), 200)
        self.assertIn(" 403 ", self.raw("GET / HTTP/1.0\n\n"))

    def mistakes_are_named(self):
        for request, status, words in (
                (("/api/reload", "POST"), 404, "no such route"),
                (("/api/cancel?id=1",), 405, "POST"),
                (("/api/cancel?id=1", "POST"), 400, "in its body"),
                (("/api/job?id=1&id=2",), 400, "twice"),
                (("/api/job?id=%ff",), 400, "UTF-8"),
                (("/api/job?id=x",), 400, "whole number"),
                (("/api/job?id=7",), 404, "job 7"),
                (("/api/submit", "POST", "{"), 400, "JSON"),
                (("/api/submit", "POST", "[]"), 400, "object"),
                (("/api/submit", "POST", "[" * 100000), 400, "nested")):
            response = self.fetch(*request)
            self.assertEqual(response.status, status, request[0])
            self.assertIn(words, json.loads(response.text)["message"])
        self.assertEqual(self.status("/api/info", "POST", "{}",
                                     headers={"Content-Type": "text/plain"}), 415)
        self.assertEqual(self.api("info", op="reload")["protocol"], 1)
        self.assertEqual(self.api("events", wait=True)["events"], [])

    def bodies_are_limited(self):
        most = 2 << 20
        self.assertEqual(self.status("/api/info", "POST", "{}".ljust(most)), 200)
        self.assertEqual(self.status("/api/info", "POST", "{}".ljust(most + 1)), 413)
        self.assertEqual(self.status("/api/info", "POST", iter([b" " * most, b"{}"])), 413)
        self.assertIn(" 413 ", self.raw(
            f"POST /api/submit HTTP/1.1\nHost: localhost\nAuthorization: Bearer {self.token}\n"
            f"Content-Length: {1 << 40}\n\n"))

    def sign_ins_end(self):
        brief, other = self.sign_in("--for", "0.2s"), self.sign_in()
        self.until(lambda: self.status("/api/info", token=brief) == 401, "it runs out")
        self.api("sign-out", token=other)
        self.api("info", 401, token=other)
        self.api("info", 403, token=self.command("twinq", "web", "--metrics").stdout.strip())
        self.assertIn("366 days", self.command("twinq", "web", "--for", "400d", status=2).stderr)
        self.assertEqual(self.command("twinq", "web", "--sign-out").stdout,
                         "2 sign-ins are withdrawn.\n")
        self.api("info", 401)
        lasting = self.call("sign-in", for_ms=10**10)["token"]
        tokens = [self.call("sign-in")["token"] for _ in range(64)]
        self.assertEqual([self.status("/api/info", token=token)
                          for token in (lasting, tokens[0], tokens[1])], [200, 401, 200])
        for path in self.state.glob("store.db*"):
            self.assertNotIn(lasting.partition(".")[2].encode(), path.read_bytes())

    @needs_root
    def test_a_user_can_do_only_what_the_commands_can(self):
        self.share_programs()
        self.serve(SITE + "queues: {batch: {default: true, max_priority: 5}}\n")
        ann, bob = (self.sign_in(user=user) for user in USERS)
        entry = pwd.getpwnam(USERS[0])
        job = {"command": "id -u", "hold": True, "user": "root"}
        number = self.api("submit", token=ann, submission={"job": job})["id"]
        own = self.api("job", token=ann, id=number)
        self.assertEqual((own["job"]["user"], own["submission"]["directory"]),
                         (USERS[0], entry.pw_dir))
        self.assertNotIn("submission", self.api("job", token=bob, id=number))
        for operation in ("cancel", "hold", "release", "modify"):
            self.api(operation, 403, token=bob, id=number, changes={"name": "mine"})
        self.api("submit", 403, token=ann, submission={"job": {**job, "priority": 6}})
        self.api("cancel", token=ann, id=number)

        forged = f"0.{ann.partition('.')[2]}"
        self.api("info", 401, token=forged)
        self.command("twinq", "web", "--sign-out", "--user", USERS[0], user=USERS[1], status=1)
        self.command("twinq", "web", "--sign-out", "--user", USERS[0])
        self.api("info", 401, token=ann)
        self.assertEqual(self.api("info", token=bob)["user"], USERS[1])

        usher, = (pid for pid in children_of(self.server.pid))
        gateway = children_of(usher)[1]
        self.assertEqual(Path(f"/proc/{gateway}/status").read_text().split("Uid:")[1].split()[:4],
                         [str(pwd.getpwnam("nobody").pw_uid)] * 4)

    def test_the_page_lives_and_dies_with_the_server(self):
        self.serve()
        self.assertEqual(self.command("twinq", "web").stdout.partition("=")[0],
                         f"http://127.0.0.1:{self.port}/#sign-in")
        usher, = children_of(self.server.pid)
        self.api("queue")
        # Else the kernel would count the surveyor's work against the server.
        self.assertNotEqual(os.getsid(children_of(usher)[0]), os.getsid(self.server.pid))
        os.kill(children_of(usher)[1], signal.SIGKILL)
        self.until(lambda: "starts again" in self.log.read_text(), "it is noticed")
        self.api("info")

        taken = self.command("twinq", "serve", "--web", self.port, status=1,
                             environment={"TWINQ_STATE": str(self.folder / "other")})
        self.assertIn(f"cannot listen on port {self.port} of 127.0.0.1", taken.stderr)

        usher, = children_of(self.server.pid)
        processes, token, port = [usher, *children_of(usher)], self.token, self.port
        self.kill_server()
        self.until(lambda: all(map(is_gone, processes)), "all of it has ended")

        self.serve(SITE, "--web-url", "https://hpc.example.org/twinq", web=str(port))
        self.port = port
        self.assertEqual(self.url, "https://hpc.example.org/twinq/")
        for host, origin, status in (("hpc.example.org", "https://hpc.example.org", 200),
                                     (f"127.0.0.1:{port}", "https://hpc.example.org", 200),
                                     ("hpc.example.org", "https://hpc.example.org:8443", 403),
                                     ("hpc.example.org", "http://hpc.example.org", 403)):
            self.assertEqual(self.status("/api/info", token=token,
                                         headers={"Host": host, "Origin": origin}), status, origin)

    def test_bad_options(self):
        for arguments, words in ((("--web", "localhost"), "PORT or HOST:PORT"),
                                 (("--web", "127.0.0.1:70000"), "PORT or HOST:PORT"),
                                 (("--web", "0", "--web-url", "hpc.example.org"), "https://"),
                                 (("--web-url", "https://hpc.example.org"), "needs --web")):
            self.assertIn(words, self.command("twinq", "serve", *arguments, status=2).stderr)
        super(WebCase, self).serve()
        self.assertIn("serve --web", self.command("twinq", "web", status=1).stderr)
