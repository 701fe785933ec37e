export { describe, signedInAs } from "./describe";
export { look } from "./look";
