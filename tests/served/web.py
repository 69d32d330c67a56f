"""A server with its web page, and requests to the API."""
import http.client
import json
from urllib.parse import urlsplit

from served import PATIENCE_S, SITE, ServedCase


class WebCase(ServedCase):
    def serve(self, site=SITE, *arguments, web="127.0.0.1:0", **options):
        """Also signs in whoever runs the server, which gives `self.token`."""
        super().serve(site, "--web", web, *arguments, **options)
        granted = self.sign_in_fully(user=options.get("user"))
        self.token, self.url = granted["token"], granted["url"]
        self.port = urlsplit(self.url).port

    def stop_server(self):
        super().stop_server()
        # The page's processes have no exit status that a test would see.
        self.assertNotRegex(self.log.read_text(), "Sanitizer|runtime error")

    def sign_in_fully(self, *arguments, user=None):
        return json.loads(self.command("twinq", "web", "--json", *arguments, user=user).stdout)

    def sign_in(self, *arguments, user=None):
        """A token. For another user, call share_programs before serving."""
        return self.sign_in_fully(*arguments, user=user)["token"]

    def fetch(self, path, method="GET", body=None, token=None, headers=None):
        """The response, with its `text`. The token "" is none, and so is a header of None."""
        token = self.token if token is None else token
        sent = {"Authorization": token and f"Bearer {token}" or None,
                "Content-Type": None if body is None else "application/json", **(headers or {})}
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_S)
        try:
            connection.request(method, path, body,
                               {name: value for name, value in sent.items() if value is not None})
            response = connection.getresponse()
            response.text = response.read().decode()
            return response
        finally:
            connection.close()

    def api(self, operation, status=200, token=None, **request):
        """The reply, which must come with that status."""
        response = self.fetch(f"/api/{operation}", "POST", json.dumps(request), token)
        self.assertEqual(response.status, status, response.text)
        return json.loads(response.text)
