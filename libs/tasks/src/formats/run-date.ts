import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';

const RUN_DATE = /\{\{\s*(ds|ts|macros\.)|LAKEGATE_(DATE|TIME)\b|\brun\.date\b/;
const CODE_FILE = /\.(sql|[cm]?[jt]s|sh|py)$/;

/** Whether a task, or a file of code that it names, asks for its run's date. Then no run stands for another. */
export function usesRunDate(config: unknown, folder: string): boolean {
  const text = JSON.stringify(config);
  const files = text
    .split(/\\.|[^\p{L}\p{N}_./-]/u)
    .filter((word) => CODE_FILE.test(word))
    .map((name) => resolve(folder, name));
  return RUN_DATE.test(text) || files.some((path) => isFile(path) && RUN_DATE.test(readFileSync(path, 'utf8')));
}

/** A word of a command need not be a path at all. */
function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
