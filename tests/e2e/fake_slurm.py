"""Stands in for Slurm's commands, in the spellings of release 26.05.

As squeue or sinfo it prints rows of a JSON file in the format that it is asked for.
"""
import json
import os
import sys
import time

JOB = {"State": "PENDING", "Reason": "Priority", "ArrayTaskID": "N/A", "exit_code": "0:0",
       "UserID": 2001, "GroupID": 2001, "UserName": "ann", "Account": "(null)", "QOS": "(null)",
       "Partition": "batch", "Name": "job", "NodeList": "", "ReqNodes": "", "Comment": "(null)",
       "admin_comment": "(null)", "TimeUsed": "0:00", "TimeLimit": "1:00:00", "BatchFlag": 1,
       "Requeue": 1, "Dependency": "(null)", "Reservation": "(null)", "Feature": "(null)",
       "Prefer": "(null)", "Licenses": "(null)", "OverSubscribe": "NO", "NumNodes": 1,
       "MaxNodes": 1, "NumTasks": 1, "MinMemory": "100M", "Threads": "*", "Sockets": "*"}

NODE = {"PartitionName": "batch", "StateComplete": "idle", "Sockets": 1, "Cores": 4, "Memory": 4096,
        "AllocMem": 0, "Disk": 0, "Gres": "(null)", "GresUsed": "gpu:0", "Reason": "none"}

SETTINGS = {"ClusterName": "test", "AccountingStorageType": "(null)", "PrivateData": "none",
            "PriorityType": "priority/basic", "SelectType": "select/cons_tres",
            "SelectTypeParameters": "CR_CORE_MEMORY",
            "SchedulerParameters": "bf_interval=1,sched_interval=1,batch_sched_delay=0"}


class FakeSlurm:
    def __init__(self, folder):
        self.folder = folder
        self.now = int(time.time())
        self.jobs, self.details, self.nodes, self.shown_nodes = [], [], [], []
        self.settings = dict(SETTINGS)
        self.partitions = {"batch": ""}
        self.texts = {"reservations": "No reservations in the system\n", "licenses": "",
                      "sshare": "", "qos": "", "assoc": ""}
        self.scripts = {}

    def add_node(self, name, cpus=4, allocated=0, **fields):
        node = {**NODE, "NodeList": name, "CPUsState": f"{allocated}/0/0/{cpus}", **fields}
        self.nodes += [{**node, "PartitionName": partition}
                       for partition in node["PartitionName"].split(",")]
        self.shown_nodes.append(
            f"NodeName={name} CoresPerSocket={node['Cores']} CPUEfctv={cpus} CPUTot={cpus} "
            f"Gres={node['Gres']} OS=Linux 6.8.0 #1 SMP RealMemory={node['Memory']} Sockets=1 "
            f"State=MIXED ThreadsPerCore={max(cpus // node['Cores'], 1)} "
            f"Partitions={node['PartitionName']} Reason={node['Reason']} [root@{self.now}]\n")

    def add_job(self, cpus=1, details="", **fields):
        """Returns its id. `details` are words of scontrol's."""
        number = fields.get("JobID", len(self.jobs) + 1)
        job = {**JOB, "JobID": number, "ArrayJobID": number, "PriorityLong": 4_000_000_000 - number,
               "SubmitTime": self.now - 60, "EligibleTime": self.now - 60, "NumCPUs": cpus,
               "cpus-per-task": cpus, "MinCpus": 1, **fields}
        job.setdefault("tres-alloc", f"cpu={cpus},mem={100 * cpus}M,node={job['NumNodes']}")
        if not self.jobs or self.jobs[-1]["JobID"] != number:
            self.details.append(
                f"JobId={number} JobName={job['Name']} NumNodes={job['NumNodes']} {details} "
                f"MinMemoryCPU=100M Features=(null) OverSubscribe=NO "
                f"{'' if 'Exclusive=' in details else 'Exclusive=NO'} Command=(null)\n")
        self.jobs.append(job)
        return number

    def add_running(self, nodes, minutes_left, cpus=4, **fields):
        return self.add_job(cpus, **{"State": "RUNNING", "Reason": "None", "NodeList": nodes,
                                     "StartTime": self.now - 30,
                                     "EndTime": self.now + 60 * minutes_left, **fields})

    def install(self):
        """Returns the folder of its programs. `scripts` replace those of their names."""
        texts = {
            **self.texts, "job": "".join(self.details), "nodes": "".join(self.shown_nodes),
            "config": f"Configuration data as of {self.now}\n" + "".join(
                f"{key:23} = {value}\n" for key, value in self.settings.items()),
            "partitions": "".join(f"PartitionName={name} State=UP TotalNodes=1 {words}\n"
                                  for name, words in self.partitions.items()),
            "squeue.json": json.dumps(self.jobs), "sinfo.json": json.dumps(self.nodes)}
        show = 'while [ "$1" != show ]; do shift; done; cat "$HERE/$2.txt"'
        table = f'exec {sys.executable} -IS {os.path.abspath(__file__)} "$0.json.txt" "$@"'
        scripts = {"squeue": table, "sinfo": table, "scontrol": show, "sacctmgr": show,
                   "sshare": 'cat "$HERE/sshare.txt"', **self.scripts}
        self.folder.mkdir(exist_ok=True)
        for name, text in texts.items():
            (self.folder / f"{name}.txt").write_text(text)
        for name, script in scripts.items():
            (self.folder / name).write_text(f"#!/bin/sh\nHERE='{self.folder}'\n{script}\n")
            (self.folder / name).chmod(0o755)
        return self.folder


def print_table(path, *words):
    asked = words[-1] if "--Format" in words else os.environ["SQUEUE_FORMAT2"]
    columns = [column.split(":0") for column in asked.split(",")]
    with open(path) as file:
        rows = [{name: name.upper() for name, _ in columns}, *json.load(file)]
    for row in rows:
        print("".join(f"{row.get(name, 'N/A')}{ending}" for name, ending in columns))


if __name__ == "__main__":
    print_table(*sys.argv[1:])
