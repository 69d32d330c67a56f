"""A real S3 server on loopback, whose buckets are folders."""
import os
import socket
import subprocess
import unittest

from cluster import wait_for

S3_SERVER = os.environ.get("S3_SERVER")
needs_s3 = unittest.skipUnless(S3_SERVER, "needs S3_SERVER to name an rclone that can serve s3")

KEY_ID, SECRET = "AKIDFORTHETESTS", "a-secret-that-must-never-show"
PORT = 9000
ENDPOINT = f"http://127.0.0.1:{PORT}"


def listens():
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", PORT)) == 0


class ObjectStore:
    """It lasts for the test, and has the bucket `data`. `keys` is the owner's file of them."""

    def __init__(self, case, owner):
        self.folder = case.folder / "store"
        (self.folder / "data").mkdir(parents=True)
        self.folder.chmod(0o700)
        self.keys = case.write("keys", f"[default]\naws_access_key_id = {KEY_ID}\n"
                                       f"aws_secret_access_key = {SECRET}\n", 0o600)
        os.chown(self.keys, owner, owner)
        self.process = None
        case.addCleanup(self.stop)
        self.start()

    def start(self):
        self.process = subprocess.Popen(
            [S3_SERVER, "serve", "s3", "--config=/dev/null", f"--addr=127.0.0.1:{PORT}",
             "--dir-cache-time=0s", self.folder],
            env={"RCLONE_AUTH_KEY": f'"{KEY_ID},{SECRET}"'}, stderr=subprocess.DEVNULL)
        wait_for(listens, "the object store listens")

    def stop(self):
        self.process.kill()
        self.process.wait()

    def mount(self, **keys):
        return {"bucket": "data", "path": "bucket", "endpoint": ENDPOINT,
                "credentials": str(self.keys), **keys}
