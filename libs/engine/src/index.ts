export * from './engine.js';
export * from './query-sandbox.js';
export * from './sql.js';
export { needsOf } from './query-rules.js';
