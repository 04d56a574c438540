import { NativeSelect, SimpleGrid, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';

type Reading = Record<string, string>;

/** By their labels in a README, which the server's messages name. `isLate` ones can change for rows that are loaded. */
const OPTIONS: { label: string; example?: string; choices?: string[]; isLate?: boolean }[] = [
  { label: 'Sheet', example: 'The one sheet to load' },
  { label: 'Header row', example: 'Such as 3, 1-2 or none' },
  { label: 'Footer starts with', example: 'Such as Total', isLate: true },
  { label: 'Date order', choices: ['day first', 'month first'], isLate: true },
  { label: 'Decimal mark', choices: ['point', 'comma'], isLate: true },
  { label: 'Null values', example: 'Such as NA, -999, "no data"', isLate: true },
  { label: 'Separator', choices: ['comma', 'semicolon', 'tab', 'pipe', 'space', 'none'] },
  { label: 'Quotes', choices: ['double', 'none'] },
  { label: 'Encoding', example: 'Such as windows-1250' },
];

interface Props {
  value: Reading | undefined;
  onChange: (reading: Reading | undefined) => void;
  /** What applies where a field is left empty: the table remembers it, or a README states it. */
  inForce?: Reading;
  onlyLate?: boolean;
}

export function ReadingOptions({ value = {}, onChange, inForce = {}, onlyLate }: Props): ReactNode {
  function set(label: string, text: string): void {
    const given = Object.entries({ ...value, [label]: text }).filter(([, one]) => one.trim());
    onChange(given.length > 0 ? Object.fromEntries(given) : undefined);
  }
  return (
    <SimpleGrid cols={onlyLate ? 2 : { base: 2, md: 3, lg: 5 }} verticalSpacing="xs">
      {OPTIONS.filter(({ isLate }) => isLate ?? !onlyLate).map(({ label, example, choices }) => {
        const kept = !value[label] && inForce[label] ? `${inForce[label]} (in force)` : undefined;
        const field = {
          label,
          value: value[label] ?? '',
          size: 'xs',
          onChange: ({ target }: { target: { value: string } }) => set(label, target.value),
        };
        return choices ? (
          <NativeSelect
            key={label}
            {...field}
            data={[{ value: '', label: kept ?? (onlyLate ? 'As before' : 'As found') }, ...choices]}
          />
        ) : (
          <TextInput key={label} {...field} placeholder={kept ?? example} />
        );
      })}
    </SimpleGrid>
  );
}
