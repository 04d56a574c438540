import { migration } from '@lakegate/database';

export const MIGRATIONS = [
  migration(
    'CreateLedger1798761600001',
    `CREATE TABLE runs (
       id uuid PRIMARY KEY,
       position bigserial NOT NULL,
       warehouse text NOT NULL,
       pipeline text NOT NULL,
       state text NOT NULL DEFAULT 'queued',
       cause text NOT NULL,
       user_name text,
       cancelled_by text,
       date timestamptz NOT NULL,
       time_zone text NOT NULL,
       params jsonb NOT NULL,
       max_active_runs integer NOT NULL,
       concurrency integer NOT NULL,
       created_at timestamptz NOT NULL DEFAULT now(),
       started_at timestamptz,
       ended_at timestamptz
     );
     CREATE INDEX runs_of_space ON runs (warehouse, position);
     CREATE INDEX runs_of_pipeline ON runs (warehouse, pipeline, position);
     CREATE INDEX runs_open ON runs (warehouse, pipeline, position) WHERE ended_at IS NULL;
     CREATE TABLE tasks (
       run uuid REFERENCES runs ON DELETE CASCADE,
       id text,
       position integer NOT NULL,
       type text NOT NULL,
       definition text NOT NULL,
       after text[] NOT NULL,
       next text[] NOT NULL,
       is_empty boolean NOT NULL,
       is_always boolean NOT NULL,
       blockers integer NOT NULL,
       state text NOT NULL DEFAULT 'pending',
       attempt integer NOT NULL DEFAULT 0,
       starts integer NOT NULL DEFAULT 0,
       fence bigint,
       steps jsonb NOT NULL DEFAULT '{}',
       retry_at timestamptz,
       started_at timestamptz,
       ended_at timestamptz,
       message text,
       PRIMARY KEY (run, id)
     );
     CREATE INDEX tasks_live ON tasks (run, position) WHERE ended_at IS NULL AND blockers = 0;
     CREATE INDEX tasks_retrying ON tasks (retry_at) WHERE retry_at IS NOT NULL;
     CREATE TABLE logs (
       run uuid REFERENCES runs ON DELETE CASCADE,
       position integer,
       task text NOT NULL,
       attempt integer NOT NULL,
       text text NOT NULL,
       PRIMARY KEY (run, position)
     );
     CREATE TABLE signals (warehouse text, pipeline text, name text, PRIMARY KEY (warehouse, pipeline, name));
     CREATE TABLE schedules (key text PRIMARY KEY, fired_at timestamptz NOT NULL);`,
  ),
];
