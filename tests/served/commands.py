"""Drives a server through twinq's own commands."""
import json
import subprocess

from served import ServedCase


class CommandCase(ServedCase):
    def twinq(self, *arguments, **options):
        return self.command(self.program, *arguments, **options)

    def start(self, *arguments, **options):
        return int(self.twinq("submit", *arguments, **options).stdout)

    def start_file(self, text):
        done = self.twinq("submit", "-", stdin=text.encode())
        return [int(line) for line in done.stdout.split()]

    def shown(self, *arguments):
        return json.loads(self.twinq("status", "--json", *arguments).stdout)

    def read(self, name):
        return (self.folder / name).read_text()

    def appears(self, name):
        self.until((self.folder / name).exists, f"{name} is there")

    def background(self, *arguments):
        process = subprocess.Popen([self.program, *map(str, arguments)], text=True,
                                   stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                                   **self.as_user(None))
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process
