export * from './api-error.js';
export * from './client.js';
export * from './dataset-name.js';
export * from './http.js';
export * from './resume.js';
export * from './stages.js';
export * from './local-files.js';
export * from './upload.js';
