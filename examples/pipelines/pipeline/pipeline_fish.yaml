fish_sales:
  id: sales
  nodes: ['sql:src_fish_orders', { name: 'sql:ai_fish_sales', choose: [from_orders] }]
