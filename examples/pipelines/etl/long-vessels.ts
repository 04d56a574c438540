import { defineEtl } from 'lakegate/etl';

export default defineEtl({
  destination: 'long_vessels',

  extract: ({ read, lastRunValue }) => ({
    vessels: read('vessels').where('to_date(updated_on) > to_date(:last)', { last: lastRunValue }),
  }),

  transform: ({ vessels }) => ({
    long_vessels: vessels.where('length_m >= 15').transform({ UpperCase: ['vessel_name'] }, { Drop: ['skipper'] }),
  }),
});
