import { readFileSync } from 'node:fs';
import { Engine } from '@lakegate/engine';
import { temporaryFolder } from '@lakegate/testing';
import { Frame } from '../frame.js';

// Recorded from Spark 3.5; `npm run test:conformance` checks them there.
const answers = JSON.parse(readFileSync(new URL('spark-answers.json', import.meta.url), 'utf8'));
const engine = new Engine({ ENGINE_MEMORY_MB: 256 }, temporaryFolder());

const evaluate = (expression) =>
  engine.session(async (session) => {
    const rows = Frame.ofSql(session, `SELECT {'a b': 7} AS "the struct"`);
    return (
      await rows.transform({ Coalesce: { values: [expression], cols: ['value'] } }, { ToString: ['value'] }).rows()
    )[0].value;
  });

test('expressions give what Spark gives', async () => {
  const ours = {};
  for (const expression of Object.keys(answers)) ours[expression] = await evaluate(expression).catch(String);
  expect(ours).toEqual(answers);
});

test('names in backticks ignore case, and reach into structs', async () => {
  expect(await evaluate('`THE struct`.`a b` + 1')).toBe('8');
});

test.each([
  ['nope + 1', /no column "nope"/],
  ['read_text("/x")', /read_text\(\) is not among/],
  ['1; DROP TABLE x', /expected the end, but found ";"/],
  ['(1', /expected ",", but found the end/],
  ['lower()', /does not take 0 arguments/],
  ["'a' rlike '(?=a)'", /Look-around/],
  ["to_date('x', 'EEE')", /has "EEE"/],
  ['cast(1 as money)', /"money" is not a type/],
  // Spark would wrap it around.
  ['cast(3000000000 as int)', /out of range/],
])('%s is refused', (expression, message) => expect(evaluate(expression)).rejects.toThrow(message));
