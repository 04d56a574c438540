import 'leaflet/dist/leaflet.css';
import { identifier } from '@lakegate/engine/sql';
import { counted } from '@lakegate/errors';
import { Group, NativeSelect, Stack, Text, useComputedColorScheme } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { FeatureCollection, MultiPolygon, Polygon } from 'geojson';
import { circleMarker, geoJSON, map as mapIn, type PathOptions } from 'leaflet';
import { useEffect, useRef, useState, type ReactNode } from 'react';
import { feature } from 'topojson-client';
import worldUrl from 'world-atlas/countries-50m.json?url';
import { answerOf, api, SPACE, type Table } from '../api/client.js';
import { sqlName } from '../api/queries.js';
import { useSpace } from '../api/space.js';
import { isNumeric } from '../parts/format.js';
import { Empty, Loaded } from '../parts/loaded.js';
import { placesIn } from './places.js';
import { shapesOf, unbroken, type Shape } from './shapes.js';

const MOST_SHAPES = 10_000;
const RAMP = ['#440154', '#3b528b', '#21918c', '#5ec962', '#fde725'];

/** Outlines that come with the console, since a map's tiles would come from another host. */
async function countries(): Promise<FeatureCollection> {
  const world = (await (await fetch(worldUrl)).json()) as Parameters<typeof feature>[0];
  const found = feature(world, world.objects.countries!) as FeatureCollection<Polygon | MultiPolygon>;
  for (const { geometry } of found.features)
    for (const rings of geometry.type === 'Polygon' ? [geometry.coordinates] : geometry.coordinates)
      rings[0] = unbroken(rings[0]!);
  return found;
}

export default function TableMap({ table }: { table: Table }): ReactNode {
  const { path } = useSpace();
  const places = placesIn(table)!;
  const choices = table.columns.filter(({ name }) => identifier(name) !== places.sql);
  const isMeasure = ({ name, type }: Table['columns'][number]): boolean =>
    isNumeric(type) && !/^(id|lat|lon|lng)|_id$/i.test(name);
  const [shownBy, setShownBy] = useState((choices.find(isMeasure) ?? choices[0])?.name);
  const sql = `SELECT ${places.sql}, ${shownBy ? identifier(shownBy) : 'NULL'} FROM ${sqlName(table.name)} WHERE ${places.sql} IS NOT NULL`;
  const query = useQuery({
    queryKey: [path, 'map', sql, table.updatedAt],
    async queryFn() {
      const { rows, columns, hasMore } = await answerOf(
        api.POST(`${SPACE}/query/rows`, { params: { path }, body: { sql, limit: MOST_SHAPES } }),
      );
      const shapes = await shapesOf(rows, places);
      const numbers = isNumeric(columns[1]!.type)
        ? shapes.map(({ properties }) => Number(properties.value ?? NaN)).filter(Number.isFinite)
        : [];
      const range = numbers.length > 0 ? ([Math.min(...numbers), Math.max(...numbers)] as const) : undefined;
      return { shapes, range, hasMore, unread: rows.length - shapes.length };
    },
    staleTime: Infinity,
    structuralSharing: false,
  });
  const { data: world } = useQuery({ queryKey: ['countries'], queryFn: countries, staleTime: Infinity });
  const { range } = query.data ?? {};
  return (
    <Stack gap="xs">
      <Group justify="space-between" align="end">
        <NativeSelect
          label="Show"
          data={choices.map(({ name }) => name)}
          value={shownBy}
          onChange={({ target }) => setShownBy(target.value)}
        />
        {range && (
          <Group gap="xs" fz="sm" wrap="nowrap">
            {Number(range[0].toPrecision(4))}
            <div
              style={{
                width: 120,
                height: 10,
                borderRadius: 5,
                background: `linear-gradient(to right, ${RAMP.join()})`,
              }}
            />
            {Number(range[1].toPrecision(4))}
          </Group>
        )}
      </Group>
      <Loaded query={query}>
        {({ shapes, hasMore, unread }) => (
          <>
            {shapes.length === 0 ? (
              <Empty title="No row has a place" />
            ) : (
              <Canvas shapes={shapes} range={range} world={world} />
            )}
            <Text size="sm" c="dimmed">
              {hasMore && 'The first '}
              {counted(shapes.length, 'shape')}.
              {unread > 0 && ` ${counted(unread, 'value')} could not be read as a place.`} Outlines from Natural Earth.
            </Text>
          </>
        )}
      </Loaded>
    </Stack>
  );
}

function colourAt(share: number): string {
  const position = share * (RAMP.length - 1);
  const index = Math.min(Math.floor(position), RAMP.length - 2);
  return `color-mix(in srgb, ${RAMP[index]}, ${RAMP[index + 1]} ${100 * (position - index)}%)`;
}

function Canvas({
  shapes,
  range,
  world,
}: {
  shapes: Shape[];
  range?: readonly [number, number];
  world?: FeatureCollection;
}): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  const isDark = useComputedColorScheme() === 'dark';
  useEffect(() => {
    const map = mapIn(frame.current!, {
      preferCanvas: true,
      attributionControl: false,
      minZoom: 1,
      maxZoom: 18,
      zoomAnimation: false,
      scrollWheelZoom: false,
    });
    const style = (shape?: Shape): PathOptions => {
      const value = Number(shape!.properties.value ?? NaN);
      const color = !range
        ? '#228be6'
        : Number.isFinite(value)
          ? colourAt((value - range[0]) / (range[1] - range[0] || 1))
          : 'gray';
      return { color, weight: 1.5, fillOpacity: 0.7 };
    };
    const layer = geoJSON<Shape['properties']>(shapes, {
      style,
      pointToLayer: (_, at) => circleMarker(at, { radius: 5 }),
    });
    // As an element, since Leaflet takes a string for markup.
    layer.bindTooltip(
      (shape) =>
        Object.assign(document.createElement('span'), {
          textContent: (shape as unknown as { feature: Shape }).feature.properties.value ?? 'null',
        }),
      { sticky: true },
    );
    const bounds = layer.getBounds();
    if (bounds.isValid()) map.fitBounds(bounds, { padding: [30, 30], maxZoom: 13 });
    else map.fitWorld();
    const land = {
      color: isDark ? '#5c5f66' : '#adb5bd',
      fillColor: isDark ? '#2e2e2e' : '#f8f9fa',
      fillOpacity: 1,
      weight: 1,
    };
    if (world) geoJSON(world, { style: land, interactive: false }).addTo(map);
    layer.addTo(map);
    return () => void map.remove();
  }, [frame, shapes, range, world, isDark]);
  return (
    <div
      ref={frame}
      className="panel"
      role="group"
      aria-label="Map"
      style={{ height: '56vh', overflow: 'hidden', background: isDark ? '#14222f' : '#d8e9f7' }}
    />
  );
}
