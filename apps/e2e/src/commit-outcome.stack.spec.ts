import { eventually, freshSpace, sql, stack } from '@lakegate/testing';
import pg from 'pg';

test('a commit that loses its database connection has an unknown outcome, which is no refusal', async () => {
  const space = freshSpace();
  const warehouse = `${space.organization}/${space.space}`;
  const post = (path, json) => space.fetch(`/iceberg/v1/${warehouse}/${path}`, { json });
  await post('namespaces', { namespace: ['ns'] });

  // Holding the space's lock keeps the commit inside its transaction.
  const holder = new pg.Client(stack.databaseUrl);
  await holder.connect();
  try {
    await holder.query("SELECT pg_advisory_lock(hashtext('catalog'), hashtext($1))", [warehouse]);
    const schema = { type: 'struct', fields: [{ id: 1, name: 'id', type: 'long', required: false }] };
    const answer = post('namespaces/ns/tables', { name: 't', schema });
    const cut = `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE ${holder.processID} = ANY (pg_blocking_pids(pid))`;
    await eventually(async () => expect(await sql(cut)).toHaveLength(1));
    expect(await (await answer).json()).toMatchObject({ error: { code: 502, type: 'CommitStateUnknownException' } });
  } finally {
    await holder.end();
  }
});
