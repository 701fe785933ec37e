"use strict";(()=>{var o={};var r={};Object.assign(globalThis,{browseragent:{...r,...o}});})();
