// What `lakegate/client` offers to other programs.
export type {
  CommandRequest,
  CommandResult,
  CommitOptions,
  DatasetDocument,
  DeadLetter,
  DescriptionChange,
  HistoryEntry,
  IngestionStatus,
  PipelineList,
  PipelineRun,
  Report,
  Reversal,
  RunLog,
  RunRequest,
  RunSummary,
  SearchResult,
  Space,
  SpaceSettings,
  SpaceStatus,
  TableDescription,
  TableLineage,
  TableList,
  UploadedFile,
  WithheldFile,
} from '@lakegate/events';
export { ApiError } from './api-error.js';
export { LakegateClient, type ClientOptions, type Credentials, type FileSource } from './client.js';
export { localFiles, NoFilesError, type LocalFile } from './local-files.js';
export type { paths } from './openapi.js';
export { uploadFiles } from './upload.js';
