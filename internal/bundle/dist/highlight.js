"use strict";(()=>{var h=`
:host { all: initial !important; }
div {
  position: fixed; inset: auto; z-index: 2147483646; box-sizing: border-box; margin: 0; padding: 0; overflow: visible;
  border: 2px solid #5b5bd6; border-radius: 8px; background: #5b5bd614;
  box-shadow: 0 0 0 1px #fff, 0 0 0 5px #5b5bd640; pointer-events: none; animation: fade 2.4s ease-in forwards;
}
span {
  position: absolute; left: -2px; bottom: calc(100% + 7px); max-width: 260px; padding: 2px 8px; overflow: hidden;
  border-radius: 6px; background: #4f46c8; color: #fff; font: 600 12px/18px system-ui, sans-serif;
  text-overflow: ellipsis; white-space: nowrap;
}
span:empty { display: none; }
.under span { top: calc(100% + 7px); bottom: auto; }
@keyframes fade { 75% { opacity: 1; } to { opacity: 0; } }`;var d;function l(t,n=""){if(d?.(),!t)return;let e=document.createElement("browseragent-highlight");e.setAttribute("aria-hidden","true");let a=e.attachShadow({mode:"closed"}),s=new CSSStyleSheet;s.replaceSync(h),a.adoptedStyleSheets=[s];let i=a.appendChild(document.createElement("div"));i.appendChild(document.createElement("span")).textContent=n.replace(/[\p{Cc}\p{Cf}]/gu," ");let r=()=>{let o="getBoundingClientRect"in t?c(t):t;i.classList.toggle("under",o.top<36),Object.assign(i.style,{left:`${o.left-4}px`,top:`${o.top-4}px`,width:`${o.width+8}px`,height:`${o.height+8}px`,visibility:o.width||o.height?"visible":"hidden"})},p=new AbortController;addEventListener("scroll",r,{capture:!0,passive:!0,signal:p.signal}),d=()=>{p.abort(),e.remove(),d=void 0},i.addEventListener("animationend",d),r(),document.documentElement.append(e),i.popover="manual",i.showPopover?.()}function c(t){let n=t.getBoundingClientRect(),e=t.ownerDocument===document?null:t.ownerDocument.defaultView?.frameElement;if(!e)return n;let a=c(e);return new DOMRect(n.x+a.x+e.clientLeft,n.y+a.y+e.clientTop,n.width,n.height)}Object.assign(globalThis,{browseragentHighlight:l});})();
