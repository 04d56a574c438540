import { isDeepStrictEqual } from 'node:util';
import { InputError, shown } from '@lakegate/errors';
import {
  byColumnKey,
  columnKey,
  fullName,
  type ColumnContract,
  type Contract,
  type Masking,
  type TableName,
} from '@lakegate/schema';
import type { Job } from '../job.js';
import type { StoredTable } from '../stored-table.js';
import type { TableFolder } from '../table-folders.js';
import type { TablePlan } from '../table-plan.js';

export interface Mask {
  name: string;
  anonymize: Masking;
}

const keyOf = ({ layout, ingestion }: Job, table: TableName): string => `${layout.masks(ingestion)}${fullName(table)}`;

/**
 * Masking rules are recorded apart from their table as soon as a commit with them is staged: the next commit may
 * be staged before that table exists.
 */
export function recordMasks(job: Job, table: TableName, masks: Mask[]): Promise<void> {
  return job.storage.writeJson(keyOf(job, table), masks);
}

/** A folder's rules: those on record, those `before` the commit, and those in force. A renamed table brings its own. */
export async function masksFor(
  job: Job,
  folder: TableFolder,
  stored: StoredTable,
): Promise<Record<'recorded' | 'before' | 'masks', Mask[]>> {
  const recorded = (await job.storage.readJson<Mask[]>(keyOf(job, folder.name))) ?? [];
  const before = withDeclared([], [stored.contract, { columns: recorded }]);
  // Only the table's own contract lifts or changes a rule that it has.
  const inherited = withDeclared(withDeclared([], folder.inherited), [{ columns: before }]);
  return {
    recorded,
    before,
    masks: withDeclared(
      inherited,
      folder.contracts.map(({ contract }) => contract),
    ),
  };
}

/** A rule stays until a contract names another for its column, or `clear`. */
function withDeclared(earlier: Mask[], contracts: Contract[]): Mask[] {
  const stated = byColumnKey<ColumnContract>([
    ...earlier,
    ...contracts.flatMap(({ columns }) => columns.filter(({ anonymize }) => anonymize)),
  ]);
  return [...stated.values()].flatMap(({ name, anonymize }) =>
    anonymize === 'clear' ? [] : { name, anonymize: anonymize! },
  );
}

const spelt = (masks: Mask[]): Map<string, Masking> =>
  new Map(masks.map((mask) => [columnKey(mask.name), mask.anonymize]));

export function areSame(a: Mask[], b: Mask[]): boolean {
  return isDeepStrictEqual(spelt(a), spelt(b));
}

export function needsTrustee(table: TableName): InputError {
  return InputError.of('forbidden', `Changing the masking rules of ${fullName(table)} needs the trustee role.`);
}

/** The contract for the values after masking: those are text, and only `required` and `unique` still mean something. */
export function masked(contract: Contract, masks: Mask[], present: Set<string>): Contract {
  const columns = byColumnKey(contract.columns.map((column): ColumnContract => ({ ...column, anonymize: undefined })));
  for (const { name, anonymize } of masks) {
    const key = columnKey(name);
    if (!columns.has(key) && !present.has(key)) continue;
    const { description, required, unique } = columns.get(key) ?? {};
    if (anonymize !== 'pseudonymize' && (unique || contract.key?.some((part) => columnKey(part) === key))) {
      throw InputError.of('masking', `tells rows apart, which "${anonymize}" would end. Pseudonymize it.`, {
        column: name,
      });
    }
    columns.set(key, {
      name,
      anonymize,
      ...(anonymize !== 'drop' && { type: 'string', description, required, unique }),
    });
  }
  return { ...contract, columns: [...columns.values()] };
}

/** Refuses a plan that would mix clear and masked values in a column, or might load a masked one under a new name. */
export function checkMasks(job: Job, { stored, contract, steps, startsAfresh }: TablePlan, recorded: Mask[]): void {
  const table = fullName(stored.name);
  const [before, after] = [stored.contract, contract].map((one) => withDeclared([], [one])) as [Mask[], Mask[]];
  const fields = byColumnKey(stored.fields);
  if (stored.metadata && !areSame(before, after)) {
    if (job.ingestion.role !== 'trustee') throw needsTrustee(stored.name);
    const [was, is] = [spelt(before), spelt(after)];
    const changed = stored.fields.find(({ name }) => was.get(columnKey(name)) !== is.get(columnKey(name)));
    if (changed && !startsAfresh) {
      const fix = 'Commit the new rule with all rows and the mode replace, or into a new table.';
      throw InputError.of('masking', `has values in ${table} that follow another masking rule. ${fix}`, {
        column: changed.name,
      });
    }
    if (changed && is.has(columnKey(changed.name))) {
      const message = `${table}: its history ends here, but earlier originals keep ${shown(changed.name)} as it was before this rule.`;
      job.notices.push({ message });
    }
  }
  for (const input of steps.flatMap(({ inputs }) => inputs)) {
    const declared = byColumnKey(contract.columns);
    const lacking = (stored.metadata ? after : recorded).find(({ name }) => !input.hasColumn(name));
    const isNew = ({ name }: { name: string }): boolean =>
      !fields.has(columnKey(name)) && !declared.has(columnKey(name));
    if (!lacking || job.ingestion.options.reprocess || !input.columns.some(isNew)) continue;
    const cause = `lacks the masked column ${shown(lacking.name)} and has a new one, which may hold its values.`;
    throw InputError.of('masking', `${cause} Restore its name, or declare the new column in README.txt.`, {
      file: input.label,
    });
  }
}
