task:
  type: bash
  command: echo "Next on {{ macros.ds_add(ds, 1) }}"
