export * from './definitions.js';
export * from './json-schema.js';
export * from './run-task.js';
export * from './task-type.js';
