// The columns stand in the replaced system's order, since others insert rows without naming them.

const [WORD, TEXT] = ['varchar(64) not null', 'text not null'];

export const CONTROL_TABLES = {
  ctr_data_parameter: {
    features: {
      module_type: 'varchar(64)',
      parameter_name: WORD,
      parameter_type: WORD,
      parameter_value: TEXT,
      update_date: 'timestamp not null',
      active_flg: WORD,
    },
    primary_key: ['parameter_name'],
  },
  ctr_data_pipeline: {
    features: {
      ...{
        system_type: WORD,
        table_name: WORD,
        table_type: WORD,
        data_date: 'date not null',
        update_date: 'timestamp',
      },
      ...{
        run_date: 'date not null',
        run_type: 'varchar(64)',
        run_count_now: 'integer not null',
        run_count_max: 'integer not null',
      },
      ...{ rtt_value: 'integer not null', rtt_column: 'text', active_flg: WORD },
    },
    primary_key: ['table_name'],
  },
  ctr_data_logging: {
    features: {
      ...{ table_name: WORD, data_date: 'date', update_date: 'timestamp not null', run_date: 'date not null' },
      ...{ row_record: 'text', process_time: 'text', action_type: WORD, status: WORD },
    },
    primary_key: ['table_name', 'run_date', 'action_type'],
  },
  ctr_task_process: {
    features: {
      ...{ process_id: WORD, process_type: WORD, process_name_put: TEXT, process_name_get: 'text', run_date_put: TEXT },
      ...{ run_date_get: 'date', update_date: 'timestamp not null', process_message: 'text', process_time: TEXT },
      ...{ process_number_put: 'text', process_number_get: 'text', process_module: WORD, status: WORD },
    },
    primary_key: ['process_id'],
  },
  ctr_task_schedule: {
    features: {
      ...{ pipeline_id: WORD, pipeline_name: TEXT, pipeline_type: 'varchar(64)', tracking: WORD },
      ...{ update_date: 'timestamp not null', active_flg: 'boolean not null', primary_id: 'bigserial' },
    },
    primary_key: ['pipeline_id'],
  },
  ctr_s3_logging: {
    features: { id: 'serial', type: 'varchar(10)', message: 'text', created_at: 'timestamp default current_timestamp' },
    primary_key: ['id'],
  },
};

/** Months, and the column that they count by. */
export const CONTROL_RETENTION: Record<string, [number, string] | undefined> = {
  ctr_data_logging: [6, 'run_date'],
  ctr_task_process: [6, 'update_date'],
  ctr_s3_logging: [12, 'created_at'],
};

export const SLA_PARAMETERS = {
  daily: 'date_range_sla_day',
  weekly: 'date_range_sla_week',
  monthly: 'date_range_sla_month',
  yearly: 'date_range_sla_year',
};

export const DEFAULT_PARAMETERS: Record<string, string | number> = {
  data_setup_initial_date: '2018-10-31',
  data_retention_mode: 'data_date',
  data_normal_common_filter_mockup: 'Y',
  data_normal_rerun_reset_sla: 'N',
  data_normal_rerun_reset_data: 'N',
  permission_force_delete: 'N',
  proportion_value: 3,
  proportion_inc_current_month_flag: 'Y',
  ...Object.fromEntries(Object.values(SLA_PARAMETERS).map((name) => [name, 1])),
};
