"""Airflow's scheduler with the LocalExecutor, at the settings that its guide to tuning names."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

DAGS = """
from datetime import datetime
from airflow import DAG
from airflow.operators.bash import BashOperator
from airflow.operators.empty import EmptyOperator

for graph in {graphs}:
    with DAG(graph["id"], start_date=datetime(2021, 5, 1), schedule=None):
        tasks = [
            EmptyOperator(task_id=f"t{{n}}") if graph["kind"] == "empty" else BashOperator(task_id=f"t{{n}}", bash_command="true")
            for n in range(graph["count"])
        ]
        for n, task in enumerate(tasks[1:]):
            tasks[n if graph["shape"] == "chain" else 0] >> task
"""

SETTINGS = {
    "CORE__EXECUTOR": "LocalExecutor",
    "CORE__PARALLELISM": 16,
    "CORE__LOAD_EXAMPLES": False,
    "CORE__DAGS_ARE_PAUSED_AT_CREATION": False,
    "SCHEDULER__SCHEDULER_IDLE_SLEEP_TIME": 0.01,
    "SCHEDULER__MIN_FILE_PROCESS_INTERVAL": 3600,
    "LOGGING__LOGGING_LEVEL": "WARNING",
    "USAGE_DATA_COLLECTION__ENABLED": False,
}

AIRFLOW = [sys.executable, "-m", "airflow"]
scheduler = None


def start(job):
    global scheduler
    settings = {**SETTINGS, "DATABASE__SQL_ALCHEMY_CONN": job.database}
    os.environ.update({f"AIRFLOW__{name}": str(value) for name, value in settings.items()}, AIRFLOW_HOME=job.home)
    os.environ["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    # A file for each, since every task parses its file again.
    for graph in [*map(vars, job.graphs), {"id": "warm", "kind": "bash", "shape": "fan", "count": 3}]:
        path = Path(job.home, "dags", f"{graph['id']}.py")
        path.parent.mkdir(exist_ok=True)
        path.write_text(DAGS.format(graphs=json.dumps([graph])))
    subprocess.run([*AIRFLOW, "db", "migrate"], check=True)
    subprocess.run([*AIRFLOW, "dags", "reserialize"], check=True)
    # Its server for logs would listen on every interface.
    scheduler = subprocess.Popen([*AIRFLOW, "scheduler", "--skip-serve-logs"])
    wait_for("warm")


def wait_for(dag_id):
    from airflow.api.common.trigger_dag import trigger_dag

    dag_run = trigger_dag(dag_id, replace_microseconds=False)
    while dag_run.state not in ("success", "failed"):
        time.sleep(0.05)
        dag_run.refresh_from_db()
        if scheduler.poll() is not None:
            raise RuntimeError("The scheduler has ended.")
    if dag_run.state != "success":
        raise RuntimeError(f"{dag_id} has failed.")


def run(job):
    wait_for(job.id)


def stop(_job):
    scheduler.terminate()
    scheduler.wait()
