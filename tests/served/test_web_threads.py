"""The gateway has a thread for each connection. `make test-threads` runs this under TSan."""
from concurrent.futures import ThreadPoolExecutor

from web import WebCase

REQUESTS = [
    (200, "/"), (200, "/api/info"), (200, "/api/queue?count=5&search=x"), (200, "/metrics"),
    (200, "/api/jobs", "POST", '{"ids": [1]}'), (400, "/api/jobs", "POST", '{"ids": [1.5'),
    (400, "/api/queue?count=1&count=2"), (401, "/api/info", "GET", None, ""),
    (401, "/api/info", "GET", None, "wrong"), (404, "/api/nothing"), (405, "/api/cancel"),
    (403, "/api/info", "GET", None, None, {"Origin": "null"}),
    (413, "/api/jobs", "POST", " " * (2 ** 21 + 1)),
]


class Threads(WebCase):
    def test_requests_at_once_each_get_their_own_answer(self):
        self.serve()
        self.reaches(self.submit("true"))
        asked = REQUESTS * 8
        with ThreadPoolExecutor(16) as clients:
            statuses = list(clients.map(lambda request: self.fetch(*request[1:]).status, asked))
        self.assertEqual(statuses, [request[0] for request in asked])
