src_fish_orders:
  version: '2024-01-15'
  create:
    features:
      id: integer not null
      shop: varchar(16) not null
      day: date not null
      amount: numeric(12,2)
    primary_key: [id]
  initial:
    values:
      - "1, 'Havgodt', '2024-03-01', 10.50"
      - "2, 'Havgodt', '2024-03-01', 4.25"
      - "3, 'Kaia', '2024-03-02', 7"
