/** A style sheet's source, when it is imported with the type "text". */
declare module "*.css" {
  const source: string;
  export default source;
}
