import { z } from 'zod';
import { catalogName } from './commit.js';
import { requireUnique } from './consistency.js';
import { countProperty, properties, withoutEndingSlash } from './metadata.js';
import { tableSchema } from './schema.js';
import { action, applyShared, invalid, LAST_ADDED, Numbering, SHARED_UPDATES } from './shared-updates.js';
import { CommitConflict } from './updates.js';

const viewVersion = z.object({
  'version-id': z.int(),
  'timestamp-ms': z.int(),
  'schema-id': z.int(),
  summary: properties,
  representations: z.array(z.object({ type: z.literal('sql'), sql: z.string(), dialect: z.string() })).min(1),
  'default-catalog': z.string().optional(),
  'default-namespace': z.array(z.string()),
});
type ViewVersion = z.infer<typeof viewVersion>;

/** View metadata, format version 1. */
export const viewMetadata = z
  .object({
    'format-version': z.literal(1),
    'view-uuid': z.guid(),
    location: z.string().transform(withoutEndingSlash),
    schemas: z.array(tableSchema),
    'current-version-id': z.int(),
    versions: z.array(viewVersion),
    'version-log': z.array(z.object({ 'version-id': z.int(), 'timestamp-ms': z.int() })),
    properties: properties.default({}),
  })
  .refine(
    (view) => view.versions.some((version) => version['version-id'] === view['current-version-id']),
    'the current version is missing',
  );
export type ViewMetadata = z.infer<typeof viewMetadata>;

export const createViewRequest = z.object({
  name: catalogName,
  location: z.string().nullish(),
  schema: tableSchema,
  'view-version': viewVersion,
  properties: properties.default({}),
});
export type CreateViewRequest = z.infer<typeof createViewRequest>;

export const viewCommit = z.object({
  requirements: z.array(z.object({ type: z.literal('assert-view-uuid'), uuid: z.string() })).default([]),
  updates: z.array(
    z.discriminatedUnion('action', [
      action('assign-uuid', { uuid: z.guid() }),
      action('upgrade-format-version', { 'format-version': z.literal(1) }),
      action('add-schema', { schema: tableSchema }),
      action('add-view-version', { 'view-version': viewVersion }),
      action('set-current-view-version', { 'view-version-id': z.int() }),
      ...SHARED_UPDATES,
    ]),
  ),
});
export type ViewCommit = z.infer<typeof viewCommit>;

const KEPT_VERSIONS = 10;

export function newView(request: CreateViewRequest, uuid: string, location: string): ViewMetadata {
  const blank: ViewMetadata = {
    'format-version': 1,
    'view-uuid': uuid,
    location: withoutEndingSlash(location),
    schemas: [],
    'current-version-id': -1,
    versions: [],
    'version-log': [],
    properties: request.properties,
  };
  return commitToView(blank, {
    requirements: [],
    updates: [
      { action: 'add-schema', schema: request.schema },
      { action: 'add-view-version', 'view-version': { ...request['view-version'], 'schema-id': LAST_ADDED } },
      { action: 'set-current-view-version', 'view-version-id': LAST_ADDED },
    ],
  });
}

/** Leaves `base` as it is. */
export function commitToView(base: ViewMetadata, { requirements, updates }: ViewCommit): ViewMetadata {
  if (requirements.some(({ uuid }) => uuid !== base['view-uuid'])) {
    throw new CommitConflict('Requirement failed: view UUID does not match.');
  }
  const view = { ...base };
  const numbering = new Numbering();
  for (const update of updates) apply(view, update, numbering);

  const added = view.versions.filter((version) => !base.versions.includes(version));
  const current = view.versions.find((version) => version['version-id'] === view['current-version-id'])!;
  if (current['version-id'] !== base['current-version-id']) {
    const time = added.includes(current) ? current['timestamp-ms'] : Date.now();
    view['version-log'] = [...view['version-log'], { 'version-id': current['version-id'], 'timestamp-ms': time }];
  }
  expireVersions(view, [current, ...added]);
  return view;
}

function apply(view: ViewMetadata, update: ViewCommit['updates'][number], numbering: Numbering): void {
  switch (update.action) {
    case 'assign-uuid':
      if (update.uuid !== view['view-uuid']) throw invalid('A view keeps its UUID.');
      return;
    case 'upgrade-format-version':
      return;
    case 'add-schema':
      view.schemas = numbering.addSchema(view.schemas, update.schema);
      return;
    case 'add-view-version': {
      const given = update['view-version'];
      requireUnique(
        given.representations.map(({ dialect }) => dialect.toLowerCase()),
        'dialect',
      );
      const version = { ...given, 'schema-id': numbering.pick(view.schemas, 'schema-id', given['schema-id']) };
      const essence = (item: ViewVersion): object => ({ ...item, 'timestamp-ms': 0 });
      view.versions = numbering.add(view.versions, 'version-id', version, { first: 1, essence });
      return;
    }
    case 'set-current-view-version':
      view['current-version-id'] = numbering.pick(view.versions, 'version-id', update['view-version-id']);
      return;
    default:
      return applyShared(view, update);
  }
}

function expireVersions(view: ViewMetadata, needed: ViewVersion[]): void {
  const most = countProperty(view.properties, 'version.history.num-entries', KEPT_VERSIONS);
  const kept = new Set(needed.map((version) => version['version-id']));
  for (const version of view.versions.toReversed()) if (kept.size < most) kept.add(version['version-id']);
  view.versions = view.versions.filter((version) => kept.has(version['version-id']));
  const gap = view['version-log'].findLastIndex((entry) => !kept.has(entry['version-id']));
  view['version-log'] = view['version-log'].slice(gap + 1);
}

/** In a version's summary: the table that the view shows whole. */
export const WHOLE_TABLE_KEY = 'lakegate.table';

/** Lakegate's own SQL reads no other views, as those are in their engines' dialects. */
export function wholeTableOf(view: ViewMetadata): string | undefined {
  return view.versions.find((version) => version['version-id'] === view['current-version-id'])?.summary[
    WHOLE_TABLE_KEY
  ];
}
