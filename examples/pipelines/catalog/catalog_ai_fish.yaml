ai_fish_sales:
  version: '2024-01-15'
  create:
    features:
      shop: varchar(16) not null
      data_date: date not null
      total: numeric(12,2)
    primary_key: [shop, data_date]
  update:
    from_orders:
      parameter: [data_date, run_date]
      statement:
        with_new: |
          select * from {database_name}.{ai_schema_name}.src_fish_orders
          where day > '{data_date}' and day <= '{run_date}'
        with_row_table: |
          insert into {database_name}.{ai_schema_name}.ai_fish_sales
          select shop, day, sum(amount) from new group by 1, 2
          on conflict (shop, data_date) do update set total = excluded.total
