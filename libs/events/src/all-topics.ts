import { COMMAND_RESULTS, COMMANDS } from './commands.js';
import { COMMITS } from './commit.js';
import { DEAD_LETTERS } from './dead-letter.js';
import { UPKEEP } from './history.js';
import { ADMITTED, CLEARED, DESCRIBED, INDEXED, INDEXING_DONE, MOVED } from './ingestion.js';
import { TASKS } from './pipelines.js';
import { STATUS } from './status.js';
import type { Topic } from './topic.js';

/** Those that outsiders write, and those that they read. The rest are internal. */
export const INCOMING_TOPICS: Topic<unknown>[] = [COMMITS, COMMANDS];
export const OUTGOING_TOPICS: Topic<unknown>[] = [STATUS, COMMAND_RESULTS, DEAD_LETTERS, INDEXING_DONE];

export const ALL_TOPICS: Topic<unknown>[] = [
  ...INCOMING_TOPICS,
  ...OUTGOING_TOPICS,
  ADMITTED,
  DESCRIBED,
  CLEARED,
  MOVED,
  INDEXED,
  UPKEEP,
  TASKS,
];
