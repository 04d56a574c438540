# yaml-language-server: $schema=../../docs/pipeline.schema.json
description: Keeps the history of each shop, and counts the shops of each city.
trigger: table:raw.shops

tasks:
  clean:
    type: sql
    table: clean.shops
    sql: |
      SELECT id, trim(name) AS name, upper(trim(city)) AS city, day AS valid_from
      FROM raw.shops
      WHERE trim(name) <> ''
      QUALIFY row_number() OVER (PARTITION BY id ORDER BY day DESC) = 1

  history:
    type: sql
    after: clean
    table: history.shops
    mode: scd2
    key: id
    sql: SELECT * FROM clean.shops

  report:
    type: sql
    after: history
    table: reports.cities
    sql: SELECT city, count(*) AS shops FROM history.shops WHERE is_current GROUP BY city
