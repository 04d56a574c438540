import { Button, Code, CopyButton, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Table } from '../api/client.js';
import { sqlName } from '../api/queries.js';
import { useSpace } from '../api/space.js';
import { Section } from '../parts/page.js';

const TOKEN = 'LAKEGATE_TOKEN holds a token, such as the command lakegate token prints.';

function snippetsFor(name: string, warehouse: string): [title: string, remark: string, code: string][] {
  const uri = `${location.origin}/iceberg`;
  const python = JSON.stringify;
  const select = `SELECT * FROM hive.${sqlName(name)} LIMIT 100`;
  const sparkName = name
    .split('.')
    .map((part) => `\`${part.replaceAll('`', '``')}\``)
    .join('.');
  const spark = { type: 'rest', uri, warehouse };
  return [
    [
      'PyIceberg',
      TOKEN,
      `import os
from pyiceberg.catalog.rest import RestCatalog

catalog = RestCatalog("lakegate", uri=${python(uri)}, warehouse=${python(warehouse)}, token=os.environ["LAKEGATE_TOKEN"])
rows = catalog.load_table(${python(name)}).scan().to_arrow()`,
    ],
    [
      'Spark',
      `With iceberg-spark-runtime and iceberg-aws-bundle on the class path. ${TOKEN}`,
      `import os
from pyspark.sql import SparkSession

spark = (
    SparkSession.builder.config("spark.sql.catalog.hive", "org.apache.iceberg.spark.SparkCatalog")
${Object.entries(spark)
  .map(([key, value]) => `    .config("spark.sql.catalog.hive.${key}", ${python(value)})`)
  .join('\n')}
    .config("spark.sql.catalog.hive.token", os.environ["LAKEGATE_TOKEN"])
    .getOrCreate()
)
spark.table(${python(`hive.${sparkName}`)}).show()`,
    ],
    ['Trino', `Where the catalog hive is the warehouse ${warehouse}.`, `${select};`],
    [
      'Jupyter',
      'Through Trino. The notebook server of the Compose file has TRINO_URL set.',
      `import os
import pandas as pd
import sqlalchemy

frame = pd.read_sql(${python(select)}, sqlalchemy.create_engine(os.environ["TRINO_URL"]))`,
    ],
    [
      'Superset',
      'In SQL Lab, with the database Lakegate (trino://reader:PASSWORD@HOST:443/hive). Save the result as a dataset to chart it.',
      select,
    ],
  ];
}

export function Snippets({ table: { name } }: { table: Table }): ReactNode {
  const { organization, space } = useSpace().path;
  return (
    <Stack>
      {snippetsFor(name, `${organization}/${space}`).map(([title, remark, code]) => (
        <Section
          key={title}
          title={title}
          actions={
            <CopyButton value={code}>
              {({ copied, copy }) => (
                <Button variant="default" size="xs" onClick={copy} aria-label={`Copy the code for ${title}`}>
                  {copied ? 'Copied' : 'Copy'}
                </Button>
              )}
            </CopyButton>
          }
        >
          <Text size="sm" c="dimmed">
            {remark}
          </Text>
          <Code block tabIndex={0}>
            {code}
          </Code>
        </Section>
      ))}
    </Stack>
  );
}
