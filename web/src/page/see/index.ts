export { elementOf, handleOf } from "../handles";
export { adoptRoot } from "../shadow";
export { describe, signedInAs } from "./describe";
export { noteListener } from "./listeners";
export { look } from "./look";
export { picture } from "./picture";
export { places, wording } from "./still";
