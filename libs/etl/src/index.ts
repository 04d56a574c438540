export * from './etl.js';
export * from './frame.js';
export * from './produce.js';
export * from './relation.js';
export * from './steps.js';
export * from './transformations/index.js';
