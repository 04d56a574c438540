import { InputError } from '@lakegate/errors';
import { z } from 'zod';
import type { TableMetadata } from './metadata.js';

export const NAME_MAPPING_PROPERTY = 'schema.name-mapping.default';

/** Gives a field id to the columns of these names, in data files that have no ids. */
export interface MappedField {
  names: string[];
  'field-id'?: number | null;
  fields?: MappedField[] | null;
}

const nameMapping: z.ZodType<MappedField[]> = z.lazy(() =>
  z.array(z.object({ names: z.array(z.string()), 'field-id': z.int().nullish(), fields: nameMapping.nullish() })),
);

export function nameMappingOf({ properties }: TableMetadata): MappedField[] {
  try {
    return nameMapping.parse(JSON.parse(properties[NAME_MAPPING_PROPERTY] ?? '[]'));
  } catch {
    const cause = `The table's property ${NAME_MAPPING_PROPERTY} is not a name mapping.`;
    throw InputError.of('unsupported-table', `${cause} Correct it with the engine that set it.`);
  }
}
