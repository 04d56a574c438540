import { readFileSync } from 'node:fs';
import { messageOf } from '@lakegate/errors';
import type { SpaceSettings } from '@lakegate/events';
import { withClient, type CommonOptions } from '../connect.js';
import { printJson } from '../print-json.js';
import { UsageError } from '../usage-error.js';

interface SpaceOptions extends CommonOptions, Partial<Pick<SpaceSettings, 'confidentiality'>> {
  metadataGenerate?: 'on' | 'off';
  tables?: 'on' | 'off';
  metadataSchema?: string;
}

export function space(options: SpaceOptions): Promise<void> {
  const { metadataGenerate, tables, confidentiality, metadataSchema: file } = options;
  const changes = {
    metadataGenerate: metadataGenerate && metadataGenerate === 'on',
    tables: tables && tables === 'on',
    confidentiality,
    metadataSchema: file === 'none' ? null : file === undefined ? undefined : schemaIn(file),
  };
  const hasChanges = Object.values(changes).some((value) => value !== undefined);
  return withClient(options, async (client) => {
    printJson(await client.settings(hasChanges ? changes : undefined));
  });
}

function schemaIn(file: string): SpaceSettings['metadataSchema'] {
  try {
    return JSON.parse(new TextDecoder().decode(readFileSync(file))) as SpaceSettings['metadataSchema'];
  } catch (error) {
    throw new UsageError(`${file} cannot be read as JSON: ${messageOf(error)}`);
  }
}
