import { DefinitionFile, PIPELINE_DEFAULTS, TASK_DEFAULTS } from '@lakegate/pipelines';
import { assemble, type Format } from './reading.js';

/** An ETL on its own, in YAML or TypeScript, is a pipeline of one task. */
export const readEtlFile: Format = (name, id, reading) => {
  const file = name.endsWith('.ts')
    ? new DefinitionFile(name, { module: name }, () => undefined)
    : DefinitionFile.yaml(reading.folder, name);
  const task = { ...TASK_DEFAULTS, id, type: 'etl', config: file.content };
  return assemble(
    { ...PIPELINE_DEFAULTS, id, file: name, space: reading.settings.PIPELINES_SPACE },
    [{ task, file, path: [] }],
    file,
    reading,
  );
};
