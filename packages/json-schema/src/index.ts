export { compileValidator, type Validator, validatorFor } from './validator.ts';
