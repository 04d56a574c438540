import { InputError } from '@lakegate/errors';

export const DELTA_LOG = '_delta_log';

/** The folder of the Delta table whose log holds this file: empty, or with a slash at its end. */
export function deltaTableOf(path: string): string | undefined {
  const start = `/${path}`.indexOf(`/${DELTA_LOG}/`);
  return start < 0 ? undefined : path.slice(0, start);
}

/** Only its log tells which of a Delta table's files count, and what their partition values are. */
export function deltaAsFiles(logFile: string): InputError {
  return InputError.of(
    'delta-table',
    'is the log of a Delta table, whose files also hold deleted rows, so they are not loaded as plain files. Read the table’s own folder with `lakegate ingest FOLDER`, or as a dataset of the format DELTA.',
    { file: logFile },
  );
}
