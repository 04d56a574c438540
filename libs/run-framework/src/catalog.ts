import { InputError, listed, shown, type Problem } from '@lakegate/errors';
import { DefinitionFile, noting } from '@lakegate/pipelines';
import { z } from 'zod';
import { objectSchema, pipelineSchema, sqlName, tableSchema } from './catalog-schemas.js';
import { CONTROL_TABLES } from './control-tables.js';

interface Entry {
  name: string;
  file: DefinitionFile;
}

export type CatalogTable = z.infer<typeof tableSchema> & { name: string };
export type CatalogPipeline = z.infer<typeof pipelineSchema> & Entry;
export type SqlObject = z.infer<typeof objectSchema> & Entry;

export const CATALOG_FOLDERS = ['catalog', 'pipeline', 'function', 'view', 'adhoc'] as const;

/** The run framework's files. */
export class Catalog {
  readonly tables = new Map<string, CatalogTable>();
  readonly pipelines = new Map<string, CatalogPipeline>();
  readonly objects = new Map<string, SqlObject>();
  /** Whether the operator has defined any table. Until then, no database is started for them. */
  isUsed = false;

  constructor(readonly folder: string) {
    for (const [name, create] of Object.entries(CONTROL_TABLES))
      this.tables.set(name, { ...tableSchema.parse({ create }), name });
  }

  static async read(folder: string, filesIn: (subfolder: string) => string[], problems: Problem[]): Promise<Catalog> {
    const catalog = new Catalog(folder);
    for (const subfolder of CATALOG_FOLDERS) {
      for (const name of filesIn(subfolder)) {
        const file = await noting(problems, name, () => DefinitionFile.yaml(folder, name));
        const entries =
          file && (await noting(problems, name, () => file.parse(z.record(z.string(), z.unknown()).nullable())));
        for (const key of Object.keys(entries ?? {}))
          await noting(problems, name, () => catalog.add(subfolder, file!, key));
      }
    }
    return catalog;
  }

  /** By `[sql:|py:]name`. */
  table(given: string): CatalogTable {
    const table = this.tables.get(given.replace(/^(sql|py):/, '').toLowerCase());
    if (table) return table;
    throw InputError.of(
      'catalog',
      `The table ${shown(given)} is not in the catalog. lakegate pipeline check names the faulty ones.`,
    );
  }

  /** By the initials of its name's parts, or by its name. */
  tableByShortName(short: string): CatalogTable {
    const found = [...this.tables.values()].filter(({ name }) => name.replace(/([^_])[^_]*_*/g, '$1') === short);
    if (found.length < 2) return found[0] ?? this.table(short);
    throw InputError.of(
      'catalog',
      `${shown(short)} is short for ${listed(found.map(({ name }) => name))}. Use the whole name.`,
    );
  }

  /** By `func:name`, `view:name`, `mview:name` or `query:name`. Undefined for a table's name. */
  object(given: string): SqlObject | undefined {
    const name = /^(?:func|proc|view|mview|query):(.*)/s.exec(given)?.[1];
    if (name === undefined || this.objects.has(name)) return this.objects.get(name ?? '');
    throw InputError.of('catalog', `${shown(given)} is in no file of function/, view/ or adhoc/.`);
  }

  private add(subfolder: string, file: DefinitionFile, key: string): void {
    const keepNewest = <One extends { name: string; version: string }>(all: Map<string, One>, one: One): void => {
      if (one.version >= (all.get(one.name)?.version ?? '')) all.set(one.name, one);
    };
    const name = file.parse(sqlName, [key], key);
    if (subfolder === 'pipeline')
      return keepNewest(this.pipelines, { ...file.parse(pipelineSchema, [key]), name, file });
    if (subfolder !== 'catalog') return keepNewest(this.objects, { ...file.parse(objectSchema, [key]), name, file });
    const table = file.parse(tableSchema, [key]);
    if (name.startsWith('ai_') && Object.keys(table.update).length === 0)
      throw file.error([key], `${name} is derived, so it needs processes under update.`);
    keepNewest(this.tables, { ...table, name });
    this.isUsed = true;
  }
}

export function primaryKeyOf({ create }: CatalogTable): string[] {
  const marked = Object.entries(create.features).filter(([, type]) => /\bprimary\s+key\b/i.test(type));
  return create.primary_key.length > 0 ? create.primary_key : marked.map(([name]) => name);
}
