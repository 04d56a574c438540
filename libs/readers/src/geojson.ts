import { listed, shorten, shown } from '@lakegate/errors';
import { findColumn } from '@lakegate/schema';
import { Bounds, GEOMETRY_COLUMN, geoProperties, wktOf, type Geometry } from './geometry.js';
import type { Cursor, Value } from './json/cursor.js';
import { outlineOf, recordsOf, type Outline } from './json/records.js';
import type { RowWriter } from './json/row-writer.js';
import { Shape } from './json/shape.js';
import { OPEN_OBJECT } from './json/characters.js';
import { membersOf } from './json/syntax.js';
import { jsonEncoding, openJson, readJson, type JsonJob, type JsonTable, type Layout } from './json/table.js';
import type { InputFile, Reader } from './reader.js';
import { decode, readHead } from './text.js';

const HEAD_BYTES = 1 << 16;
const DEFAULT_CRS = 'OGC:CRS84';
const GEOMETRY_LABEL = 'g';
/** How many levels of lists stand around each type's positions. */
const DEPTHS = new Map(
  Object.entries({ Point: 0, MultiPoint: 1, LineString: 1, MultiLineString: 2, Polygon: 2, MultiPolygon: 3 }),
);
const BAD_GEOMETRY =
  'has a geometry that is not GeoJSON: it needs a type such as "Point", and coordinates of 2 to 4 numbers nested as that type has them. Mend it, or set it to null.';
const NOT_A_FEATURE = 'has an object that is not a feature. Give it "type": "Feature", a geometry and properties.';

export const geojsonReader: Reader<JsonJob, JsonTable> = {
  format: 'geojson',
  extensions: ['geojson', 'json'],
  claims: async (file) => /\.geojson$/i.test(file.name) || (await startsAsGeoJson(file)),
  open: openJson,
  work: (job) => readJson(job, (cursor) => new Features(cursor)),
};

/** Goes by the keys in the file's head, since a writer that sorts them puts `type` at the very end. */
async function startsAsGeoJson({ path }: InputFile): Promise<boolean> {
  const head = decode(await readHead(path, HEAD_BYTES), await jsonEncoding(path));
  const keys: string[] = [];
  const seen = new Set<string>();
  for (const [token, text, colon] of head.matchAll(/"((?:[^"\\]|\\.)*)(?:"\s*(:)?|\\?$)|[{}]/gs)) {
    if (token === '{') keys.push('');
    else if (token === '}') keys.pop();
    else if (keys.length > 3) continue;
    else if (colon) seen.add(((keys[keys.length - 1] = text!), keys.join('.')));
    else seen.add(`${keys.join('.')}=${text}`);
  }
  const signs = ['type=FeatureCollection', 'features.geometry.coordinates'];
  return signs.some((sign) => seen.has(sign)) || (seen.has('type=Feature') && seen.has('geometry.coordinates'));
}

/** A collection's features; else the file's own records, each a feature or a bare geometry. */
class Features implements Layout {
  private readonly ids = new Shape();
  private readonly properties = new Shape();
  private readonly foreign = new Shape();
  readonly groups = [this.ids, this.properties, this.foreign];
  private readonly bounds = new Bounds();
  private readonly outline?: Outline;
  private readonly list?: Outline['lists'][number];

  constructor(private readonly cursor: Cursor) {
    this.outline = outlineOf(cursor);
    this.list = this.outline?.lists.find(({ name }) => name === 'features');
  }

  records(): Iterable<Value> {
    return recordsOf(this.cursor, this.list?.position);
  }

  addCells(record: Value, writer: RowWriter): string | undefined {
    const { bytes } = record;
    const textOf = ({ start, end }: Pick<Value, 'start' | 'end'>): string => bytes.toString('utf8', start, end);
    const members = membersOf(bytes, record.start);
    const [type, place] = ['type', 'geometry'].map((key) => members.find(({ name }) => name === key));
    const isFeature = place !== undefined || (type !== undefined && textOf(type) === '"Feature"');
    const geometry = tryParse(isFeature ? (place ? textOf(place) : 'null') : textOf(record));
    if (geometry !== null && !isGeometry(geometry)) return isFeature ? BAD_GEOMETRY : NOT_A_FEATURE;

    const known = isFeature ? ['type', 'bbox'] : ['type', 'bbox', 'coordinates', 'geometries'];
    for (const member of members) {
      const { name, key, start, end } = member;
      if (member === place || known.includes(name)) continue;
      if (name === 'properties' && bytes[start] === OPEN_OBJECT)
        writer.addCells(this.properties, { bytes, start, end });
      // PHP writes an empty object as a list.
      else if (name === 'properties' && /^(null|\[\s*\])$/.test(textOf(member))) continue;
      else writer.addCell(name === 'id' ? this.ids : this.foreign, { bytes, start: key, end });
    }
    if (geometry) {
      writer.addText(GEOMETRY_LABEL, wktOf(geometry));
      this.bounds.add(geometry);
    }
    return undefined;
  }

  finish(table: JsonTable): JsonTable {
    const { columns, remarks } = table;
    if (columns.length === 0 && !this.list && !this.bounds.box) return table;
    // A property keeps its name, so the feature's own id gives way.
    if (this.ids.fields.length > 0 && findColumn(this.properties.fields, 'id')) columns[0]!.name = 'feature_id';
    columns.push({ ...GEOMETRY_COLUMN, label: GEOMETRY_LABEL });

    const beside = this.list
      ? [...this.outline!.others, ...this.outline!.lists].filter((other) => other !== this.list)
      : [];
    const unused = beside.map(({ name }) => name).filter((name) => !['type', 'crs', 'bbox', 'name'].includes(name));
    if (unused.length > 0)
      remarks.push(`has ${listed(unused.map(shown))} beside its features, which only the archived file keeps.`);
    return { ...table, properties: geoProperties({ crs: this.crs, bounds: this.bounds, format: 'geojson' }) };
  }

  /** The 2008 specification let a file name its system, or say with null that it has none. */
  private get crs(): string | undefined {
    const member = this.outline?.others.find(({ name }) => name === 'crs')?.bytes;
    if (!member) return DEFAULT_CRS;
    const text = member.toString('utf8', member.indexOf(':') + 1, member.length - 1);
    const crs = tryParse(text) as { type?: string; properties?: Record<string, string | number> } | string | null;
    if (!crs || typeof crs === 'string') return crs ?? undefined;
    const { name, href, code } = crs.properties ?? {};
    const given = String(name ?? href ?? (code === undefined ? shorten(text) : `${crs.type}:${code}`));
    return given.replace(/^urn:ogc:def:crs:(\w+):[\d.]*:/i, '$1:');
  }
}

/** Undefined if it has Python's `NaN`. */
function tryParse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function isGeometry(value: unknown): value is Geometry {
  const { type, coordinates, geometries } = (value ?? {}) as Record<string, unknown>;
  if (type === 'GeometryCollection') return !coordinates && Array.isArray(geometries) && geometries.every(isGeometry);
  const depth = DEPTHS.get(type as string);
  return depth !== undefined && !geometries && isNested(coordinates, depth, type === 'Point' || type === 'MultiPoint');
}

function isNested(part: unknown, depth: number, mayBeEmpty: boolean): boolean {
  if (!Array.isArray(part)) return false;
  if (depth > 0) return part.every((inner) => isNested(inner, depth - 1, mayBeEmpty));
  return part.length === 0 ? mayBeEmpty : part.length >= 2 && part.length <= 4 && part.every(Number.isFinite);
}
