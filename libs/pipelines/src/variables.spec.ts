import { Variables } from './variables.js';

test('passwords are secrets under their usual names, inside addresses, and line by line', () => {
  const variables = new Variables({
    PWD: '/home/operator',
    MYSQL_PWD: 'herring',
    SMTP_PASS: 'herring-and-cod',
    SOURCE_URL: 'postgres://reader:mackerel@db/sales',
    SOURCE_DSN: 'Server=db;Password=halibut-1;Encrypt=true',
    SIGNING_KEY: 'first line\r\nsecond line',
  });
  expect(variables.secrets).toEqual([
    'herring-and-cod',
    'second line',
    'first line',
    'halibut-1',
    'mackerel',
    'herring',
  ]);
  expect(Object.keys(variables.inherited)).toEqual(['PWD', 'SOURCE_URL', 'SOURCE_DSN']);
});
