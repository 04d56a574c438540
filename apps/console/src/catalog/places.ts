import { identifier } from '@lakegate/engine/sql';
import type { Table } from '../api/client.js';
import { isNumeric } from '../parts/format.js';

export interface Places {
  kind: 'wkt' | 'h3';
  /** SQL for a row's place as text. */
  sql: string;
  crs?: string;
}

/** Where a table's rows lie: by its geometry, an H3 cell, or latitude and longitude. */
export function placesIn({ geo, columns }: Table): Places | undefined {
  const named = (pattern: RegExp, fits: (type: string) => boolean): string | undefined => {
    const column = columns.findLast(({ name, type }) => pattern.test(name) && fits(type));
    return column && identifier(column.name);
  };
  const isText = (type: string): boolean => type === 'VARCHAR';
  const geometry =
    named(geo ? /^(geometry|geom|wkt)(_\d+)?$/i : /^(geometry|wkt)$/i, isText) ?? (geo && named(/./, isText));
  if (geometry) return { kind: 'wkt', sql: geometry, crs: geo?.crs ?? undefined };
  const cell = named(/^h3(_?(cell|index|id))?$/i, isText);
  if (cell) return { kind: 'h3', sql: cell };
  const latitude = named(/^lat(itude)?$/i, isNumeric);
  const longitude = named(/^(lon|lng|long|longitude)$/i, isNumeric);
  return latitude && longitude
    ? { kind: 'wkt', sql: `'POINT (' || ${longitude} || ' ' || ${latitude} || ')'` }
    : undefined;
}
