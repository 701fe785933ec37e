"use strict";(()=>{var C,Vt,Ho,Z,it,Ne,Lt,Ee,Ot,dt,at,$t,ge=Symbol.for("pv"),qe={},Ae=[],Io=/^m(i|n|o|s|text|space)$/,Ht=Array.isArray,ct=Ae.slice,ie=Object.assign;function se(t){t&&t.parentNode&&t.remove()}function Ve(t,e,n){var r,s,i,a={},l=arguments.length;for(i in e)i=="key"?r=e[i]:i=="ref"&&typeof t!="function"?s=e[i]:a[i]=e[i];return l>2&&(a.children=l>3?ct.call(arguments,2):n),he(t,a,r,s,null)}function he(t,e,n,r,s){var i={type:t,props:e,key:n,ref:r,__k:null,__:null,__b:0,__e:null,__c:null,constructor:ge,__v:s||++Vt,__i:-1,__u:0};return!s&&C.vnode&&C.vnode(i),i}function R(t){return t.children}function Re(t,e){this.props=t,this.context=e,this.__g=0}function ae(t,e){if(e!=null){for(var n;e<t.__k.length;e++)if((n=t.__k[e])&&n.__e)return n.__e;if(typeof t.type!="function"||t.props.__P)return null}return t.__&&ae(t.__,t.__i+1)}function lt(t){(8&t.__g||(t.__g|=8,Z.push(t),Ne++))&&it==C.debounceRendering||((it=C.debounceRendering)||queueMicrotask)(It)}function It(){try{for(var t,e,n,r,s,i,a,l=1;Z.length;)if(C.__k&&C.__k(),Z.length>l&&Z.sort(Lt),t=Z.shift(),l=Z.length,t&&8&t.__g&&(s=t.__P)&&(r=(e=t.__v).__e,i=[],a=[],(n=ie({constructor:ge},e)).__v=e.__v+1,C.vnode&&C.vnode(n),ut(s,n,e,t.__n,s.namespaceURI,32&e.__u?[r]:null,i,r||ae(e),32&e.__u,a),n.__v=e.__v,n.__.__k[n.__i]=n,Wt(i,n,a),e.__=e.__e=null,n.__e!=r))for(;(n=n.__)&&n.__c&&!n.props.__P;)n.__e=null,n.__k.some(function(d){return d&&(n.__e=d.__e)})}finally{(Ne=Z.length)&&(it||queueMicrotask)(It)}}function Dt(t,e,n,r,s,i,a,l,d,f,u){var p,h,c,m,w,g,y,v=r.__k||Ae;for(Ht(e)||(e=[e]),d=Do(n,e,v,d,g=e.length),p=0;p<g;p++)(c=n.__k[p])!=null&&(h=~c.__i&&v[c.__i]||qe,c.__i=p,y=ut(t,c,h,s,i,a,l,d,f,u),m=c.__e,(h.ref!=c.ref||8&h.__u)&&(h.ref&&pt(h.ref,null,c,h),c.ref&&u.push(c.ref,c.__c||m,c)),w=w||m,!(4&c.__u)||c.__v&&d&&d==h.__e&&typeof c.type=="function"?typeof c.type=="function"&&y!==void 0?d=y:m&&(d=m.nextSibling):d=Ut(c,d,t,!h.__v),h.__&&(h.__=h.__e=null),c.__u&=-21);return n.__e=w,d}function Do(t,e,n,r,s){var i,a,l,d,f,u,p,h,c,m=n.length,w=m,g=0,y=0,v=t.__k=Array(s);for(i=0;i<s;i++)(a=e[i])!=null&&typeof a!="boolean"&&typeof a!="function"?(typeof a!="object"||a.constructor===String?a=v[i]=he(null,a):Ht(a)?a=v[i]=he(R,{children:a}):a.constructor===ge&&a.__b?a=v[i]=he(a.type,a.props,a.key,a.ref,a.__v):v[i]=a,d=i+g,a.__=t,a.__b=t.__b+1,l=null,~(f=a.__i=Uo(a,n,d,w))&&(w--,(l=n[f])&&(l.__u|=2)),l&&l.__v?(a.__u|=16,f==d-1?g--:f==d+1?g++:f!=d&&(f>d?g--:g++,y=1)):(~f||(s>m?g--:s<m&&g++),typeof a.type!="function"&&(a.__u|=4))):v[i]=null;if(y){for(u=[],p=[],i=0;i<s;i++)if((a=v[i])&&16&a.__u){for(g=0,h=u.length;g<h;)u[c=g+h>>1]<a.__i?g=c+1:h=c;u[g]=a.__i,p[i]=g+1}for(g=u.length;i--;)p[i]&&(p[i]==g?g--:v[i].__u|=4)}if(w)for(i=0;i<m;i++)!(l=n[i])||2&l.__u||(l.__e==r&&(r=ae(l)),ft(l,l));return r}function Ut(t,e,n,r){var s,i,a,l,d;if(typeof t.type=="function"){if(t.props.__P)return e;if(s=t.__k)for(i=0;i<s.length;i++)(a=s[i])&&(a.__=t,e=Ut(a,e,n,!1));return e}for(e&&!e.parentNode&&(e=ae(t))&&!e.parentNode&&(e=null),l=t.__e,d=e;d&&d.nodeType==8;)d=d.nextSibling;for(l!=d&&(!r&&n.moveBefore&&l.parentNode?n.moveBefore(l,e):n.insertBefore(l,e||null)),e=l;(e=e&&e.nextSibling)&&e.nodeType==8&&!e.data.startsWith("$s"););return e}function Uo(t,e,n,r){var s,i=t.key,a=t.type,l=e[n],d=l&&!(2&l.__u);if(l===null&&i==null||d&&i==l.key&&a==l.type)return n;if(r>(d?1:0)){for(s=n-1;s>=0;s--)if((l=e[s])&&!(2&l.__u)&&i==l.key&&a==l.type)return s;for(s=n+1;s<e.length;s++)if((l=e[s])&&!(2&l.__u)&&i==l.key&&a==l.type)return s}return-1}function At(t,e,n){n==null&&(n=""),e[0]=="-"?t.setProperty(e,n):t[e]=n}function Pe(t,e,n,r,s){var i,a;if(e=="style")if(typeof n=="string")t.style.cssText=n;else{if(typeof r=="string"&&(t.style.cssText=r=""),r)for(e in r)n&&e in n||At(t.style,e);if(n)for(e in n)r&&n[e]===r[e]||At(t.style,e,n[e])}else if(e[0]=="o"&&e[1]=="n")typeof n!="function"&&(n=null),(t.__e||(t.__e={}))[e]=n,n&&typeof r=="function"||(a=at[e]||(at[e]=zo(e)),(t.__a||(t.__a={}))[e]=dt,i=e!=(e=e.replace(Ot,"$1")),(e=e.slice(2))[0]<"a"&&(e=e.toLowerCase()),n?t.addEventListener(e,a,i):t.removeEventListener(e,a,i));else{if(s=="http://www.w3.org/2000/svg")e=e.replace(/xlink(H|:h)/,"h").replace(/sName$/,"s");else if(e!="width"&&e!="height"&&e!="href"&&e!="list"&&e!="form"&&e!="tabIndex"&&e!="download"&&e!="rowSpan"&&e!="colSpan"&&e!="role"&&e!="popover"&&e in t)try{return void(t[e]=n??"")}catch{}if(typeof n=="function")return;n==null||n===!1&&e[4]!="-"?t.removeAttribute(e):t.setAttribute(e,e=="popover"&&n==1?"":n)}}function zo(t){return function(e){var n=this.__e;if(n){if(n=n[t],e[Ee]==null)e[Ee]=dt++;else if(e[Ee]<this.__a[t])return;return n(C.event?C.event(e):e)}}}function ut(t,e,n,r,s,i,a,l,d,f){var u,p,h,c,m,w,g,y,v,_,S,L,X,oe,F,re,D,G,H=e.type;if(e.constructor!==ge)return null;128&n.__u&&(d=32&n.__u,u=n.__c.__z)&&(e.__u|=d,p=i=[],u.nodeType==8?l=Me(u,i):i.push(u),l=i[0]||l),(u=C.__b)&&u(e);e:if(typeof H=="function"){h=a.length;try{if(y=e.props,v=(u=H.prototype)&&u.render,_=(u=H.contextType)&&r[u.__c],S=u?_?_.props.value:u.__:r,(c=n.__c)?(e.__c=c,2&c.__g&&(c.__g|=1)):(v?e.__c=c=new H(y,S):(e.__c=c=new Re(y,S),c.constructor=H,c.render=Fo),_&&_.sub(c),c.state||(c.state={}),c.__n=r,c.__g|=8,c.__h=[],c.__k=[]),v&&(c.__s||(c.__s=c.state),H.getDerivedStateFromProps&&(c.__s==c.state&&(c.__s=ie({},c.__s)),ie(c.__s,H.getDerivedStateFromProps(y,c.__s)))),m=c.props,w=c.state,c.__v=e,n.__c){if(y!==m&&v&&!H.getDerivedStateFromProps&&c.componentWillReceiveProps&&c.componentWillReceiveProps(y,S),e.__v==n.__v&&!(8&c.__g)||!(4&c.__g)&&c.shouldComponentUpdate&&c.shouldComponentUpdate(y,c.__s,S)===!1){e.__v!=n.__v&&(c.props=y,c.state=c.__s,c.__g&=-9),e.__e=n.__e,e.__k=n.__k,e.__k.some(function(O){O&&(O.__=e)}),Ae.push.apply(c.__h,c.__k),c.__k=[],c.__h.length&&a.push(c),l=ae(n);break e}c.componentWillUpdate&&c.componentWillUpdate(y,c.__s,S),v&&c.componentDidUpdate&&c.__h.push(function(){c.componentDidUpdate(m,w,g)})}else v&&!H.getDerivedStateFromProps&&c.componentWillMount&&c.componentWillMount(),v&&c.componentDidMount&&c.__h.push(c.componentDidMount);c.context=S,c.props=y,c.__P=t,c.__g&=-5,L=C.__r,X=v?1:25;do c.__g&=-9,L&&L(e),u=c.render(c.props,c.state=c.__s,c.context);while(8&c.__g&&--X);v&&(Ae.push.apply(c.__h,c.__k),c.__k=[]),c.state=c.__s,c.getChildContext&&(r=ie({},r,c.getChildContext())),v&&n.__c&&c.getSnapshotBeforeUpdate&&(g=c.getSnapshotBeforeUpdate(m,w)),oe=u&&u.type===R&&u.key==null?u.props.children:u,y.__P&&(u=l,s=(t=y.__P).namespaceURI,d=i=null,n.props&&n.props.__P!=t&&(n.__k.some(function(O){O&&ft(O,O)}),n.__k=null),l=n.__k&&ae(n,0)),l=Dt(t,oe,e,n,r,s,i,a,l,d,f),y.__P&&(e.__e=null,l=u),e.__u&=-161,p&&p.some(se),c.__h.length&&a.push(c),1&c.__g&&(c.__g&=-4)}catch(O){if(a.length=h,e.__v=null,d||i)if(O&&O.then){if(e.__u|=128|d,i){for(~(D=i.indexOf(l||void 0))||(D=i.length);(G=i[D-1])&&G.nodeType==8;)D--;for(;D<i.length;D++)if(G=i[D])if(i[D]=null,F){if(G==re)break}else{if(G.nodeType!=8)break;G.data.startsWith("$s")&&(re=Me(F=G))}}if(!F){for(;l&&l.nodeType==8&&l.nextSibling;)l=l.nextSibling;F=l}(u=Me(F=e.__c.__z||(e.__c.__z=F)))?(e.__e=F,l=u):e.__e=l,l=l&&l.nextSibling}else i&&i.some(se);else e.__e=n.__e;e.__k||(e.__k=n.__k||[]),e.__k.some(function(Te){Te&&(Te.__=e)}),O&&O.then||zt(e),(u=n.__c)&&u.__v!=e&&((e.__c=u).__v=e),C.__e(O,e,n)}}else l=e.__e=Wo(n.__e,e,n,r,s,i,a,d,f,t);return(u=C.diffed)&&u(e),l}function Me(t,e){if(t&&t.nodeType==8&&t.data.startsWith("$s"))for(var n=1;t=t.nextSibling;){if(t.nodeType==8){if(t.data.startsWith("$s"))n++;else if(t.data.startsWith("/$s")&&!--n)return t}e&&e.push(t)}}function zt(t){t&&(t.__c&&(t.__c.__g|=4),t.__k&&t.__k.some(zt))}function Wt(t,e,n){for(var r=0;r<n.length;)pt(n[r++],n[r++],n[r++]);C.__c&&C.__c(e,t),t.some(function(s){try{t=s.__h,s.__h=[],t.some(function(i){i.call(s)})}catch(i){C.__e(i,s.__v)}})}function Wo(t,e,n,r,s,i,a,l,d,f){var u,p,h,c,m,w,g,y,v=n.props||qe,_=e.props,S=e.type;if(S=="svg"?s="http://www.w3.org/2000/svg":S=="math"?s="http://www.w3.org/1998/Math/MathML":s||(s="http://www.w3.org/1999/xhtml"),i){for(u=0;u<i.length;u++)if((m=i[u])&&(S?m.localName==S:m.nodeType==3)){t=m,i[u]=null;break}}if(!t){if(y=f.ownerDocument||document,!S)return y.createTextNode(_);t=y.createElementNS(s,S,_.is?_:f),l&&(C.__m&&C.__m(e,i),l=!1),i=null}if(S){if(f=S=="template"&&t.content||t,i=S=="textarea"&&_.defaultValue!=null?null:i&&ct.call(f.childNodes),!l&&i)for(v={},u=0;u<t.attributes.length;u++)v[(m=t.attributes[u]).name]=m.value;for(u in v)m=v[u],u=="dangerouslySetInnerHTML"?h=m:u=="children"||u in _||u=="value"&&"defaultValue"in _||u=="checked"&&"defaultChecked"in _||Pe(t,u,null,m,s);for(u in _)m=_[u],u=="children"?c=m:u=="dangerouslySetInnerHTML"?p=m:u=="value"?w=m:u=="checked"?g=m:l&&typeof m!="function"||v[u]===m||Pe(t,u,m,v[u],s);p?(l||h&&(p.__html==h.__html||p.__html==t.innerHTML)||(t.innerHTML=p.__html),e.__k=[]):(h&&(t.textContent=""),(S=="foreignObject"||s=="http://www.w3.org/1998/Math/MathML"&&Io.test(S))&&(s="http://www.w3.org/1999/xhtml"),Dt(f,c,e,n,r,s,i,a,i?i[0]:n.__k&&ae(n,0),l,d),i&&i.some(se)),l&&S!="textarea"||(u="value",S=="progress"&&w==null?t.removeAttribute(u):w==null||w===t[u]&&(S!="progress"||w)||Pe(t,u,w,v[u],s),u="checked",g!=null&&g!=t[u]&&Pe(t,u,g,v[u],s))}else v===_||l&&t.data==_||(t.data=_);return t}function pt(t,e,n,r){try{typeof t=="function"?e?e.__x=t(e)||1:r&&(r=r.__c||r.__e)&&(e=r.__x)&&(r.__x=null,typeof e=="function"?e():t(null)):t.current=e}catch(s){C.__e(s,n)}}function ft(t,e,n){var r,s,i,a;if(C.unmount&&C.unmount(t),!(r=t.ref)||r.current&&r.current!=t.__e||pt(r,null,e,t),r=t.__c){if(r.componentWillUnmount)try{r.componentWillUnmount()}catch(l){C.__e(l,e)}r.__P=r.__n=null}if(r=t.__k)for(a=0;a<r.length;a++)r[a]&&ft(r[a],e,typeof t.type!="function"||n&&!t.props.__P);n||((r=t.__c)&&(r=r.__z)&&(s=Me(r,i=[]))&&(r==t.__e&&i.some(se),se(s),se(r)),se(t.__e)),t.__e=t.__c=t.__=null}function Fo(t,e,n){return this.constructor(t,n)}function pe(t,e){var n,r,s,i;C.__&&C.__(t,e),e.nodeType==9&&(e=e.documentElement),r=(n=t&&32&t.__u)?null:e.__k,e.__k=he(R,{children:[t]}),s=[],i=[],ut(e,e.__k,r||qe,qe,e.namespaceURI,r?null:e.firstChild?ct.call(e.childNodes):null,s,r?r.__e:e.firstChild,n,i),Wt(s,e.__k,i),e.__k.props.children=null}function Le(t){function e(n){var r,s;return this.getChildContext||(r=new Set,(s={})[e.__c]=this,this.getChildContext=function(){return s},this.shouldComponentUpdate=function(i){this.props.value!=i.value&&r.forEach(function(a){a.__g|=4,lt(a)})},this.sub=function(i){r.add(i);var a=i.componentWillUnmount;i.componentWillUnmount=function(){r.delete(i),a&&a.call(i)}}),n.children}return e.__c="__cC"+$t++,e.__=t,e.Provider=(e.Consumer=function(n,r){return n.children(r)}).contextType=e,e}C={__e:function(t,e,n,r){for(var s,i,a;e=e.__;)if((s=e.__c)&&(e=s.__v)&&!(1&s.__g)){s.__g|=4;try{if((a=(i=s.constructor)&&i.getDerivedStateFromError)&&s.setState(i.getDerivedStateFromError(t)),s.componentDidCatch&&(s.componentDidCatch(t,r||{}),a=1),a&&8&s.__g)return void(s.__g|=2)}catch(l){t=l}}throw Ne=0,t}},Vt=0,Ho=function(t){return t!=null&&t.constructor===ge},Re.prototype.setState=function(t,e){var n=this.__s;n&&n!=this.state||(n=this.__s=ie({},this.state)),typeof t=="function"&&(t=t(ie({},n),this.props)),t&&(ie(n,t),this.__v&&(e&&this.__k.push(e),lt(this)))},Re.prototype.forceUpdate=function(t){this.__v&&(this.__g|=4,t&&this.__h.push(t),lt(this))},Re.prototype.render=R,Z=[],Ne=0,Lt=function(t,e){return t.__v.__b-e.__v.__b},Ee=Symbol(),Ot=/(PointerCapture)$|Capture$/i,dt=0,at={},$t=0;var U=class extends Error{constructor(n,r,s){super(n);this.status=r;this.retryAfterMs=s}status;retryAfterMs},z=class extends Error{},jo={yes:{approve:!0},action:{approve:!0,rest_of_action:!0},no:{approve:!1},skip:{approve:!1,skip:!0},"always-skip":{approve:!1,skip:!0,remember:!0},reads:{approve:!0,remember:!0}},Bo=3e4,j=encodeURIComponent,Oe=class{#e;#r;#o=0;#n;constructor(e){this.#e=e,this.#r=(e.fetch??fetch).bind(globalThis)}now(){return Date.now()+this.#o}me(){return this.#t("GET","/v1/me")}async start(e){let n=JSON.stringify(e);this.#n?.body!==n&&(this.#n={body:n,key:crypto.getRandomValues(new Uint32Array(4)).join("-")});let r=await this.#t("POST","/v1/runs",{body:e,headers:{"Idempotency-Key":this.#n.key}});return this.#n=void 0,r}runs(e={}){return this.#t("GET",`/v1/runs?${new URLSearchParams(e)}`)}run(e){return this.#t("GET",`/v1/runs/${j(e)}`)}stop(e){return this.#t("DELETE",`/v1/runs/${j(e)}`)}approval(e){return this.#t("GET",`/v1/approvals/${j(e)}`)}decide({id:e,digest:n},r){return this.#t("POST",`/v1/approvals/${j(e)}`,{body:{...jo[r],digest:n}})}answer({id:e},n){return this.#t("POST",`/v1/questions/${j(e)}`,{body:{answer:n}})}async rules(){return(await this.#t("GET","/v1/rules")).rules}forget(e){return this.#t("DELETE",`/v1/rules/${j(e)}`)}async screenshot(e,n){let r=await this.request("GET",`/v1/${e}/${j(n)}/screenshot`);return r.status===204?null:r.blob()}async download(e,n){let{signal:r}=new AbortController;return(await this.request("GET",`/v1/runs/${j(e)}/downloads/${n}`,{signal:r})).blob()}get server(){return this.#e.server}async deviceTicket(e){let n=await this.request("GET",`/v1/runs/${j(e)}/device`);return n.status===204?void 0:(await n.json()).ticket}async blockDevice(e){await this.request("DELETE",`/v1/runs/${j(e)}/device`)}async traceLink(e){let{url:n}=await this.#t("POST",`/v1/runs/${j(e)}/trace`);return this.#e.server+n}async request(e,n,{body:r,headers:s,signal:i}={}){let{server:a,token:l,onUnauthorized:d}=this.#e,f=await this.#r(a+n,{method:e,headers:{Authorization:`Bearer ${typeof l=="string"?l:await l()}`,...r&&{"Content-Type":"application/json"},...s},body:r&&JSON.stringify(r),signal:i??AbortSignal.timeout(Bo),credentials:"omit",redirect:"error"}).catch(c=>{throw new z("the server cannot be reached",{cause:c})}),u=Date.parse(f.headers.get("Date")??"")-Date.now();if(this.#o=Math.abs(u)>3e3?u:0,f.ok)return f;f.status===401&&d?.();let p=await f.json().catch(()=>null),h=1e3*Number(f.headers.get("Retry-After"))||0;throw new U(p?.error??`the server answered ${f.status}`,f.status,h)}async#t(e,n,r){return(await this.request(e,n,r)).json().catch(i=>{throw new z("the server's answer was cut short",{cause:i})})}};function mt({name:t,origin:e}){return e?`${t} at ${e}`:t}function Y(t){return t.status==="running"||t.status==="waiting"}var Ft=`.device {
  display: grid;
  gap: 4px;
  padding-bottom: 8px;
  font-size: 12.5px;
  overflow-wrap: anywhere;
}
.device-doing {
  display: flex;
  gap: 12px;
  justify-content: space-between;
  color: var(--text);
  font-variant-numeric: tabular-nums;
}
.device-doing span + span {
  flex: none;
}
.device progress {
  width: 100%;
  accent-color: var(--accent);
}
/* The frame has the button that must be clicked, and is laid over this place for it. */
.device-consent {
  height: 36px;
  anchor-name: --device-consent;
}
.device-frame {
  display: none;
}
.app:has(.device-consent) .device-frame.asking {
  position: absolute;
  position-anchor: --device-consent;
  top: anchor(top);
  left: anchor(left);
  display: block;
  width: anchor-size(width);
  height: anchor-size(height);
  border: 0;
  border-radius: 8px;
}
`;var $e=`/* Sizes are in px because rem follows the host page. Everything is under .app, which sets all that it inherits. */
.app {
  all: initial;
  display: block;
  color-scheme: light dark;
  --canvas: light-dark(#f7f7f9, #111114);
  --surface: light-dark(#ffffff, #1a1a1f);
  --sunken: light-dark(#f3f3f6, #24242b);
  --line: light-dark(#e4e4ea, #2f2f38);
  --edge: light-dark(#c9c9d3, #484854);
  --text: light-dark(#1b1b22, #ececf1);
  --muted: light-dark(#62626f, #a2a2b0);
  --accent: light-dark(#4f46c8, #605ce0);
  --on-accent: #ffffff;
  --info: light-dark(#463ebb, #b1b0ff);
  --info-wash: light-dark(#eeeefd, #262548);
  --good: light-dark(#16703f, #6ddb9d);
  --good-wash: light-dark(#e6f6ec, #152c20);
  --warn: light-dark(#865000, #f6c465);
  --warn-wash: light-dark(#fff5de, #32270f);
  --bad: light-dark(#b4232c, #ff9a9a);
  --bad-wash: light-dark(#fdeded, #3a1a1d);
  --shadow: 0 1px 2px #0000000d, 0 6px 20px -8px #0000001f;
  --mono: ui-monospace, "SF Mono", Menlo, Consolas, "Liberation Mono", monospace;
  color: var(--text);
  font-family:
    -apple-system, "Segoe UI", Roboto, "Helvetica Neue", "Noto Sans", Arial, "PingFang SC", "Microsoft YaHei",
    "Noto Sans CJK SC", sans-serif;
  font-size: 14px;
  line-height: 1.5;
  overflow-wrap: anywhere;
  -webkit-font-smoothing: antialiased;
}
.app[data-theme="light"] {
  color-scheme: light;
}
.app[data-theme="dark"] {
  color-scheme: dark;
}
:where(.app, .app *) {
  box-sizing: border-box;
}
:where(.app) :where(h1, h2, p, dl, dd, ol, ul, figure) {
  margin: 0;
  padding: 0;
  list-style: none;
}
:where(.app) :where(button, input, textarea, select) {
  color: inherit;
  font: inherit;
}
:where(.app) :where(button) {
  padding: 0;
  border: 0;
  background: none;
  cursor: pointer;
  touch-action: manipulation;
}
:where(.app) :focus-visible {
  outline: 2px solid var(--info);
  outline-offset: 2px;
}
:where(.app) [tabindex="-1"]:focus-visible {
  outline: none;
}

.good {
  --ink: var(--good);
  --wash: var(--good-wash);
}
.warn {
  --ink: var(--warn);
  --wash: var(--warn-wash);
}
.bad {
  --ink: var(--bad);
  --wash: var(--bad-wash);
}
.info {
  --ink: var(--info);
  --wash: var(--info-wash);
}
.quiet {
  --ink: var(--muted);
  --wash: var(--sunken);
}
.muted {
  color: var(--muted);
}
.prose {
  white-space: pre-wrap;
}
.code {
  font: 12.5px / 1.5 var(--mono);
}
.offscreen {
  position: absolute;
  width: 1px;
  height: 1px;
  overflow: hidden;
  clip-path: inset(50%);
}
.unseen {
  margin: 0 1px;
  padding: 0 3px;
  border-radius: 4px;
  background: var(--bad-wash);
  color: var(--bad);
  font: 600 10.5px / 1.6 var(--mono);
  white-space: nowrap;
  direction: ltr;
  unicode-bidi: isolate;
}
.icon {
  flex: none;
  width: 16px;
  height: 16px;
  fill: none;
  stroke: currentColor;
  stroke-width: 2;
  stroke-linecap: round;
  stroke-linejoin: round;
  vertical-align: -3px;
}
.logo {
  display: grid;
  flex: none;
  place-items: center;
  width: 26px;
  height: 26px;
  border-radius: 30%;
  background: var(--accent);
  color: var(--on-accent);
}
.logo .icon {
  width: 62%;
  height: 62%;
  fill: currentColor;
}

.btn {
  display: inline-flex;
  flex: none;
  gap: 6px;
  align-items: center;
  justify-content: center;
  min-height: 36px;
  padding: 4px 14px;
  border: 1px solid var(--edge);
  border-radius: 8px;
  background: var(--surface);
  color: var(--text);
  font-weight: 600;
  text-decoration: none;
  transition: opacity 0.15s;
}
.btn:hover {
  background: var(--sunken);
}
.btn.primary,
.btn.danger {
  border-color: transparent;
  background: var(--accent);
  color: var(--on-accent);
}
.btn.danger {
  background: #c42b35;
}
.btn.primary:hover,
.btn.danger:hover {
  filter: brightness(1.1);
}
.btn.bare {
  padding: 4px 9px;
  border-color: transparent;
  background: none;
  color: var(--muted);
  font-weight: 500;
}
.btn.bare:hover {
  background: var(--sunken);
  color: var(--text);
}
.app [aria-disabled="true"],
.app :disabled {
  opacity: 0.5;
  cursor: default;
}
.stop .icon {
  fill: currentColor;
}
.link {
  border-radius: 4px;
  color: var(--info);
  font-size: 12.5px;
  font-weight: 500;
  white-space: nowrap;
}
.link:hover {
  text-decoration: underline;
}
.field {
  display: block;
  width: 100%;
  padding: 9px 12px;
  border: 1px solid var(--edge);
  border-radius: 8px;
  background: var(--surface);
}
.field::placeholder {
  color: var(--muted);
}
.field:focus-visible {
  outline-offset: -1px;
}
textarea.field {
  max-height: 180px;
  resize: none;
  field-sizing: content;
}
.badge {
  display: inline-flex;
  flex: none;
  gap: 6px;
  align-items: center;
  padding: 1px 8px;
  border-radius: 99px;
  background: var(--wash);
  color: var(--ink);
  font-size: 12px;
  font-weight: 600;
  line-height: 20px;
  white-space: nowrap;
}
.dotted::before {
  content: "";
  width: 6px;
  height: 6px;
  border-radius: 50%;
  background: currentColor;
}
.note {
  display: flex;
  gap: 8px;
  padding: 8px 12px;
  border-radius: 8px;
  background: var(--wash);
  color: var(--ink);
  font-size: 13px;
}
.note > .icon {
  margin-top: 2px;
}
.note b {
  display: block;
}
.technical {
  font-size: 12px;
}
.technical-title {
  width: fit-content;
  cursor: pointer;
}
.technical-line {
  margin-top: 4px;
}

.steps li {
  position: relative;
  display: grid;
  grid-template-columns: 18px minmax(0, 1fr);
  gap: 10px;
  padding-bottom: 10px;
  overflow: clip;
}
.steps li:last-child {
  padding-bottom: 0;
}
.steps li:not(:last-child)::before {
  content: "";
  position: absolute;
  inset-block: 22px 1px;
  inset-inline-start: 8.5px;
  width: 1px;
  background: var(--line);
}
.steps b {
  font-weight: 600;
}
.mark {
  display: grid;
  place-items: center;
  width: 18px;
  height: 18px;
  margin-top: 1.5px;
  border-radius: 50%;
  background: var(--wash, var(--sunken));
  color: var(--ink, var(--muted));
}
.mark .icon {
  width: 11px;
  height: 11px;
  stroke-width: 3;
}
.detail {
  color: var(--ink, var(--muted));
  font-size: 12.5px;
}
.spinner {
  border: 2px solid var(--line);
  border-top-color: var(--info);
  background: none;
  animation: spin 0.9s linear infinite;
}
@keyframes spin {
  to {
    rotate: 1turn;
  }
}
@media (prefers-reduced-motion: reduce) {
  .spinner {
    animation: none;
  }
}
@media (pointer: coarse) {
  .btn {
    min-height: 44px;
  }
  .link {
    padding-block: 8px;
  }
  /* Below 16px, iOS zooms in on a field that gets the focus. */
  .field {
    font-size: 16px;
  }
}
`;var jt=`.card {
  container-type: inline-size;
  border: 1px solid var(--line);
  border-radius: 12px;
  background: var(--surface);
}
.card > header {
  display: flex;
  gap: 8px;
  align-items: center;
  padding: 10px 16px;
  border-radius: 11px 11px 0 0;
}
.card > header .icon {
  width: 18px;
  height: 18px;
  color: var(--tint);
}
.card h2 {
  flex: 1;
  font-size: 15px;
  font-weight: 650;
}
.facts {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 12px;
  align-content: start;
  padding: 14px 16px;
}
.aside {
  display: flex;
  gap: 12px;
  align-items: center;
  justify-content: space-between;
}
.aside .muted {
  font-size: 12.5px;
}

.approval {
  --tint: var(--warn);
  --tint-wash: var(--warn-wash);
}
.approval.repeat {
  --tint: var(--bad);
  --tint-wash: var(--bad-wash);
}
.question {
  --tint: var(--info);
  --tint-wash: var(--info-wash);
}
.approval,
.question {
  border-color: color-mix(in srgb, var(--tint) 35%, var(--surface));
  box-shadow: var(--shadow);
}
.approval > header,
.question > header {
  background: var(--tint-wash);
}
.countdown {
  color: var(--tint);
  font-size: 12.5px;
  font-variant-numeric: tabular-nums;
  white-space: nowrap;
}
.countdown.soon {
  color: var(--bad);
  font-weight: 700;
}
.destination {
  display: flex;
  gap: 8px;
  align-items: baseline;
  font-size: 15px;
}
.operation {
  overflow: clip;
  font-size: 16px;
  font-weight: 650;
}
.operation + .destination {
  margin-top: 4px;
  font-size: 13px;
}
.method {
  flex: none;
  max-width: 40%;
  padding: 2px 7px;
  border-radius: 6px;
  background: var(--wash, var(--sunken));
  color: var(--ink, var(--text));
  font: 700 12px / 1.5 var(--mono);
}

.values {
  border: 1px solid var(--line);
  border-radius: 8px;
}
/* Each row clips, so that stacked accents cannot be drawn over its neighbours. */
.row {
  display: grid;
  grid-template-columns: clamp(72px, 28%, 160px) minmax(0, 1fr);
  gap: 12px;
  align-items: baseline;
  padding: 7px 12px;
  overflow: clip;
}
.row + .row,
.values > * + details,
.values details > dl {
  border-top: 1px solid var(--line);
}
.values dt {
  color: var(--muted);
  font-size: 13px;
}
.values dd {
  display: flex;
  flex-wrap: wrap;
  gap: 0 10px;
  align-items: baseline;
  justify-content: space-between;
}
.value {
  min-width: 0;
  font-weight: 600;
  white-space: pre-wrap;
}
.value .muted {
  white-space: nowrap;
  font-weight: 400;
}
.source {
  color: var(--ink, var(--muted));
  font-size: 12px;
}
.source.warn {
  padding: 0 6px;
  border-radius: 5px;
  background: var(--wash);
  font-weight: 600;
}
.values summary {
  display: flex;
  gap: 4px;
  align-items: center;
  padding: 6px 8px;
  border-radius: 7px;
  color: var(--muted);
  font-size: 12.5px;
  cursor: pointer;
}
.values summary::-webkit-details-marker {
  display: none;
}
.values .overflow summary {
  color: var(--warn);
  font-weight: 600;
}
.values [open] > summary .icon {
  rotate: 90deg;
}
.typed > p {
  padding: 7px 12px;
  font-size: 13px;
}
.verbatim {
  flex: 1 0 100%;
  min-width: 0;
  overflow: clip;
  padding: 8px 10px;
  border-radius: 6px;
  background: var(--sunken);
  font: 13px / 1.5 var(--mono);
  tab-size: 4;
  white-space: pre-wrap;
}
.typed .verbatim {
  margin: 0 12px 10px;
}
.row.program {
  grid-template-columns: minmax(0, 1fr);
  gap: 4px;
}
.waiting-count {
  padding: 7px 12px;
  font-size: 13px;
  color: var(--warn);
  font-weight: 600;
}
.other {
  min-width: 0;
  overflow: clip;
}
.other > b {
  color: var(--text);
}
.gist {
  display: block;
  overflow: hidden;
  font-size: 12px;
  text-overflow: ellipsis;
  white-space: nowrap;
}
.others .facts {
  padding: 4px 12px 12px;
}
.context {
  display: grid;
  grid-template-columns: fit-content(35%) minmax(0, 1fr);
  gap: 3px 16px;
  font-size: 13px;
}
.context > div {
  display: contents;
}
.context dt {
  color: var(--muted);
}
.context dd {
  overflow: clip;
}
.context b {
  font-weight: inherit;
}

.approval > footer {
  display: grid;
  gap: 8px;
  padding: 12px 16px;
  border-top: 1px solid var(--line);
}
.approval .facts :is(summary, button) {
  scroll-margin-bottom: 48px; /* clear of .below */
}
.lower-edge {
  position: sticky;
  bottom: 0;
}
.below {
  position: absolute;
  bottom: calc(100% + 6px);
  left: 50%;
  padding: 3px 8px 3px 12px;
  border-radius: 99px;
  background: var(--text);
  box-shadow: var(--shadow);
  color: var(--surface);
  font-size: 12.5px;
  font-weight: 600;
  white-space: nowrap;
  translate: -50%;
}
.answers {
  display: grid;
  grid-template-columns: 1fr 1fr;
  gap: 10px;
}
.answers .rest {
  grid-column: 1 / -1;
  white-space: normal;
}
.choices {
  scroll-margin-bottom: 12px;
  display: grid;
  gap: 6px;
}
.choice {
  display: grid;
  align-content: start;
  padding: 6px 12px;
  border: 1px solid var(--line);
  border-radius: 8px;
  font-size: 13px;
  text-align: start;
}
.choice:hover {
  background: var(--sunken);
}
.choice span {
  display: block;
  color: var(--muted);
  font-size: 12.5px;
}
@container (min-width: 620px) {
  .approval > footer {
    display: flex;
    flex-wrap: wrap;
    gap: 10px 24px;
  }
  .approval > footer > :is(.note, .choices) {
    flex-basis: 100%;
  }
  .approval .aside {
    flex: auto;
  }
  .answers {
    display: flex;
  }
  .answers .btn {
    min-width: 145px;
  }
  .choices {
    grid-template-columns: repeat(3, 1fr);
  }
}

.result > header {
  padding-bottom: 0;
  color: var(--ink);
  --tint: var(--ink);
}
.result.quiet > header .icon {
  fill: currentColor;
}
.result .facts {
  padding-top: 6px;
}
.result.bad {
  border-color: color-mix(in srgb, var(--bad) 35%, var(--surface));
}
.sent {
  font-weight: 600;
}
.next {
  display: flex;
  flex-wrap: wrap;
  gap: 8px 16px;
  align-items: center;
  padding-top: 12px;
  border-top: 1px solid var(--line);
}
.next > p {
  flex: 1 1 280px;
}
.unanswered .prose {
  margin-top: 4px;
  color: var(--text);
}
.said {
  display: block;
}
.sending .spinner {
  flex: none;
}
.ledger {
  display: grid;
  gap: 6px;
  font-size: 13px;
}
.ledger li {
  display: flex;
  gap: 8px;
  align-items: baseline;
}
.ledger small {
  display: block;
  font-size: 12px;
}
.unasked {
  font-size: 12.5px;
}
.unasked-count {
  cursor: pointer;
}
.unasked-kind {
  margin-top: 4px;
}
.forget {
  display: block;
  font-size: 12px;
}
`;var Zt,$,Bt,ht=Object.is,He=0,en=[],Ie=[],A=C,Kt=A.__r,Gt=A.diffed,Yt=A.__c,Qt=A.unmount;function ve(t){var e=Zt++;A.__h&&A.__h($,e,He||t),He=0;var n=$.__H||($.__H={__:[],__h:[]});return n.__[e]||(n.__[e]={})}function T(t){return He=1,Qo(on,t)}function Qo(t,e,n){var r,s=ve(2);return s.t=t,s.__c||(s.__=[n?n(e):on(void 0,e),function(i){var a=(s.__N||s.__)[0],l=s.t(a,i);ht(a,l)||(s.__N=[l,s.__[1]],s.__c.setState({}))}],s.__c=$,$.__f||($.__f=!0,$.shouldComponentUpdate=(r=$.shouldComponentUpdate,function(i,a,l){var d=this.__H;if(!d)return!0;var f=!1,u=this.props!=i;if(d.__.some(function(h){h.__N&&(f=!0,ht(h.__[0],h.__N[0])||(u=!0))}),r){var p=r.call(this,i,a,l);return f?p||u:p}return!f||u}))),s.__}function ee(t,e){var n=ve(3);!A.__s&&bt(n.__H,e)&&(n.__P=!0,n.__=t,n.u=e,$.__H.__h.push(n))}function tn(t,e){var n=ve(4);!A.__s&&bt(n.__H,e)&&(n.__P=!1,n.__=t,n.u=e,$.__h.push(n))}function P(t){return He=5,Jo(function(){return{current:t}},[])}function Jo(t,e){var n=ve(7);return bt(n.__H,e)&&(n.__=t(),n.__H=e),n.__}function De(t){var e=$.context[t.__c],n=ve(9);return n.c=t,e?(n.__==null&&(n.__=!0,e.sub($)),e.props.value):t.__}function nn(t){for(var e,n=[],r=function(){try{be(e)}catch(s){t?A.__e(s,{__:(e=e.__P)&&e.__v}):(e.__c=function(){throw s},n.push(e))}};e=Ie.shift();)r();Ie=n}function Xo(){var t;do for(nn(1);t=en.shift();){var e=t.__H;if(t.__P&&e)try{e.__h.some(be),e.__h.some(gt),e.__h=[]}catch(n){e.__h=[],A.__e(n,t.__v)}}while(Ie.length)}A.__k=nn,A.__r=function(t){Kt&&Kt(t);var e=t.__c,n=e.__H;n&&($==e?e.__h=[]:(n.__h.some(be),n.__h.some(gt)),n.__h=[],n.__.some(function(r){r.__N&&(r.__=r.__N),r.u=r.__N=void 0})),$=e,Zt=0},A.diffed=function(t){Gt&&Gt(t);var e=t.__c;e&&e.__H&&(e.__H.__h.length&&Xt(en.push(e)),e.__H.__.some(function(n){n.u&&(n.__H=n.u)})),$=null},A.__c=function(t,e){e.some(function(n){try{n.__h.some(be),n.__h=n.__h.filter(function(r){return!r.__||gt(r)})}catch(r){n.__h=[function(){throw r}]}}),Yt&&Yt(t,e)},A.unmount=function(t){Qt&&Qt(t);var e,n,r=t.__c;r&&r.__H&&(r.__H.__.some(function(s){try{if(s.__P&&s.__c){if(n===void 0){for(n=t.__;n&&(!n.__c||!n.__c.__P);)n=n.__;n=n&&n.__c}s.__P=n,Xt(Ie.push(s))}else be(s)}catch(i){e=i}}),r.__H=void 0,e&&A.__e(e,r.__v))};var Jt=typeof requestAnimationFrame=="function";function Zo(t){var e=function(){clearTimeout(n),Jt&&cancelAnimationFrame(r),setTimeout(t)},n=setTimeout(e,35),r=Jt&&requestAnimationFrame(e)}function Xt(t){t!=1&&Bt==A.requestAnimationFrame||((Bt=A.requestAnimationFrame)||Zo)(Xo)}function be(t){var e=t.__c;typeof e=="function"&&(t.__c=void 0,e())}function gt(t){t.__c=t.__()}function bt(t,e){return!t||t.length!=e.length||e.some(function(n,r){return!ht(n,t[r])})}function on(t,e){return typeof e=="function"?e(t):e}var vt=Le(new Map);function Ue(t,e=""){let n=De(vt),[,r]=T(0);return{get text(){return n.get(t)??e},write(s){n.set(t,s),r(i=>i+1)},discard:()=>{n.delete(t)}}}var rn={title:"\u52A9\u624B",open:"\u6253\u5F00\u52A9\u624B",minimise:"\u6536\u8D77",welcome:"\u9700\u8981\u6211\u505A\u4EC0\u4E48\uFF1F",promise:"\u4EFB\u4F55\u53D1\u9001\u3001\u8D2D\u4E70\u3001\u53D1\u5E03\u6216\u5220\u9664\u90FD\u9700\u5148\u83B7\u6279\u51C6\u3002",task:"\u4EFB\u52A1","device.builtin":"\u4F7F\u7528\u6D4F\u89C8\u5668\u81EA\u5E26\u7684\u6A21\u578B\uFF0C\u5728\u672C\u8BBE\u5907\u4E0A\u8FD0\u884C\u3002","device.webgpu":"{model} \u901A\u8FC7 WebGPU \u5728\u6B64\u6D4F\u89C8\u5668\u4E2D\u8FD0\u884C\u3002","device.wasm":"{model} \u901A\u8FC7 WebAssembly \u5728\u6B64\u6D4F\u89C8\u5668\u4E2D\u8FD0\u884C\u3002","device.fetching":"\u670D\u52A1\u5668\u6B63\u5728\u83B7\u53D6 {file}","device.loading":"\u6B63\u5728\u52A0\u8F7D\u6A21\u578B","device.of":"{loaded} / {total}","device.consent":"\u6D4F\u89C8\u5668\u9700\u8981\u5148\u4E0B\u8F7D\u8BE5\u6A21\u578B\uFF0C\u53EF\u80FD\u6709\u6570 GB\u3002","device.download":"\u4E0B\u8F7D\u6D4F\u89C8\u5668\u7684\u6A21\u578B","device.blocked":"\u6B64\u7F51\u7AD9\u7684\u5B89\u5168\u8BBE\u7F6E\u963B\u6B62\u4E86\u6A21\u578B\u542F\u52A8\u3002\u7F51\u7AD9\u7BA1\u7406\u5458\u9700\u8981\u5728 frame-src \u4E2D\u5141\u8BB8\u52A9\u624B\u7684\u670D\u52A1\u5668\u3002","device.decline":"\u6539\u7528\u5728\u6B64\u6D4F\u89C8\u5668\u4E2D\u8FD0\u884C\u7684\u8F83\u5C0F\u6A21\u578B",taskHint:"\u63CF\u8FF0\u4E00\u9879\u4EFB\u52A1",start:"\u5F00\u59CB",stop:"\u505C\u6B62",stopping:"\u6B63\u5728\u505C\u6B62\u2026",working:"\u6B63\u5728\u5904\u7406\u2026",reconnecting:"\u8FDE\u63A5\u5DF2\u65AD\u5F00\uFF0C\u6B63\u5728\u91CD\u8FDE\u2026",unreachable:"\u65E0\u6CD5\u8FDE\u63A5\u5230\u670D\u52A1\u5668\u3002",steps:"\u6B65\u9AA4",showLess:"\u6536\u8D77",again:"\u4FEE\u6539\u540E\u91CD\u65B0\u8FD0\u884C",halted:"\u52A9\u624B\u5DF2\u5728\u6B64\u9875\u9762\u505C\u6B62\uFF0C\u4E0D\u4F1A\u518D\u6267\u884C\u4EFB\u4F55\u64CD\u4F5C\u3002\u76EE\u524D\u65E0\u6CD5\u663E\u793A\u5B83\u6B64\u524D\u53D1\u9001\u7684\u5185\u5BB9\uFF0C\u8BF7\u5230\u7F51\u7AD9\u4E0A\u6838\u5B9E\u3002",technical:"\u6280\u672F\u8BE6\u60C5","status.running":"\u8FD0\u884C\u4E2D","status.waiting":"\u7B49\u4F60\u5904\u7406","status.done":"\u5DF2\u5B8C\u6210","status.failed":"\u5931\u8D25","status.misconfigured":"\u65E0\u6CD5\u5F00\u59CB","status.needs_approval":"\u672A\u83B7\u6279\u51C6","status.denied":"\u5DF2\u62D2\u7EDD","status.unknown":"\u7ED3\u679C\u672A\u77E5","status.error":"\u51FA\u9519","status.stopped":"\u5DF2\u505C\u6B62","card.request":"\u53D1\u9001\u6B64\u8BF7\u6C42\uFF1F","card.message":"\u53D1\u9001\u6B64\u6D88\u606F\uFF1F","card.type":"\u8F93\u5165\u8FD9\u6BB5\u6587\u5B57\uFF1F","card.call":"\u8C03\u7528\u6B64\u5DE5\u5177\uFF1F","card.save":"\u5C06\u8FD9\u4E9B\u66F4\u6539\u5E94\u7528\u5230\u4F60\u7684\u6587\u4EF6\uFF1F","card.create":"\u65B0\u5EFA","card.change":"\u4FEE\u6539","card.delete":"\u5220\u9664","card.use":"\u64CD\u4F5C\u6B64\u63A7\u4EF6\uFF1F","card.host":"\u5141\u8BB8\u8BBF\u95EE {host}\uFF1F","card.again":"\u6B64\u64CD\u4F5C\u53EF\u80FD\u5DF2\u7ECF\u6267\u884C\u8FC7","card.doubt":"\u8BF7\u518D\u6B21\u786E\u8BA4","card.withdrawn":"\u5DF2\u64A4\u56DE\uFF1A{request}","card.typed":"\u8F93\u5165\u7684\u6587\u5B57","card.waiting":"\u540C\u4E00\u64CD\u4F5C\u8FD8\u5728\u7B49\u5F85\u53D1\u9001\u7684\u8BF7\u6C42\uFF08{count}\uFF09","card.expires":"\u5269\u4F59 {time}","card.expired":"\u5DF2\u8FC7\u671F","card.default":"\u82E5\u4E0D\u4F5C\u7B54\uFF0C\u5219\u4E0D\u4F1A\u53D1\u9001\u3002","card.unreadable":"\u65E0\u6CD5\u5B8C\u6574\u89E3\u6790\u8BF7\u6C42\u6B63\u6587\uFF0C\u5B9E\u9645\u5185\u5BB9\u53EF\u80FD\u591A\u4E8E\u6B64\u5904\u6240\u793A\u3002","card.values":"\u5C06\u8981\u53D1\u9001\u7684\u5185\u5BB9","card.noValues":"\u6B64\u8BF7\u6C42\u4E0D\u5E26\u4EFB\u4F55\u5B57\u6BB5\u3002","card.moreValues":"\u672A\u663E\u793A\u7684\u5176\u4ED6\u5B57\u6BB5\uFF08{count}\uFF09","card.boilerplate":"\u4EE4\u724C\u548C\u7A7A\u5B57\u6BB5\uFF08{count}\uFF09","card.empty":"\u7A7A","card.cut":"\u663E\u793A\u5168\u90E8 {count} \u4E2A\u5B57\u7B26","card.fromPage":"\u6765\u81EA\u9875\u9762","card.fromModel":"\u7531\u6A21\u578B\u586B\u5199","card.fromSite":"\u590D\u5236\u81EA {site}","card.control":"\u63A7\u4EF6","card.page":"\u9875\u9762","card.account":"\u8D26\u6237","card.noAccount":"\u672A\u8BC6\u522B","card.reason":"\u62E6\u622A\u539F\u56E0","card.picture":"\u8BF7\u6C42\u88AB\u62E6\u622A\u524D\u7684\u6700\u540E\u753B\u9762","card.enlarge":"\u653E\u5927\u622A\u56FE","card.below":"\u4E0B\u65B9\u8FD8\u6709\u5185\u5BB9","card.approve":"\u6279\u51C6","card.rest":"\u6279\u51C6\uFF0C\u5E76\u5305\u62EC\u6B64\u64CD\u4F5C\u7684\u540E\u7EED\u8BF7\u6C42","card.refuse":"\u62D2\u7EDD","card.allow":"\u672C\u6B21\u8FD0\u884C\u5141\u8BB8","card.block":"\u963B\u6B62","card.resend":"\u518D\u6B21\u53D1\u9001","card.withhold":"\u4E0D\u53D1\u9001","card.others":"\u5176\u4ED6\u9009\u9879","card.skip":"\u8DF3\u8FC7\u5E76\u7EE7\u7EED","card.skipMeans":"\u4E0D\u53D1\u9001\u6B64\u8BF7\u6C42\uFF0C\u4EFB\u52A1\u7EE7\u7EED\u8FDB\u884C\u3002","card.alwaysSkip":"\u59CB\u7EC8\u8DF3\u8FC7\u6B64\u7C7B\u8BF7\u6C42","card.alwaysSkipMeans":"\u4EE5\u540E\u7684\u8FD0\u884C\u4E5F\u4E0D\u4F1A\u53D1\u9001\u6B64\u7C7B\u8BF7\u6C42\u3002","card.reads":"\u6B64\u7C7B\u8BF7\u6C42\u53EA\u8BFB\u53D6\u6570\u636E","card.readsMeans":"\u7ACB\u5373\u53D1\u9001\uFF0C\u4EE5\u540E\u4E5F\u4E0D\u518D\u8BE2\u95EE\u3002","card.notYours":"\u6B63\u5728\u7B49\u5F85\u6709\u6279\u51C6\u6743\u9650\u7684\u4EBA\u5904\u7406\u3002","card.sending":"{request} \u6B63\u5728\u53D1\u9001\uFF0C\u7A0D\u540E\u663E\u793A\u7ED3\u679C\u3002\u505C\u6B62\u8FD0\u884C\u4E5F\u65E0\u6CD5\u64A4\u56DE\u3002","card.overruled":"\u4F60\u7684\u56DE\u7B54\u672A\u751F\u6548","card.overruledMeans":"\u5B83\u5DF2\u88AB\u56DE\u7B54\uFF0C\u6216\u5DF2\u4E0D\u518D\u7B49\u5F85\u7B54\u590D\u3002","by.approved":"\u7531{name}\u6279\u51C6","by.refused":"\u7531{name}\u62D2\u7EDD","by.skipped":"\u7531{name}\u8DF3\u8FC7","by.you":"\u4F60","by.policy":"\u7B56\u7565","question.title":"\u6A21\u578B\u63D0\u95EE","question.caution":"\u5207\u52FF\u5411\u5B83\u63D0\u4F9B\u5BC6\u7801\u3002","question.answer":"\u4F60\u7684\u56DE\u7B54","question.send":"\u53D1\u9001\u56DE\u7B54","question.takeover":"\u8BF7\u4F60\u63A5\u624B","question.yours":"\u4F60\u5728\u9875\u9762\u4E0A\u7684\u64CD\u4F5C\u5C06\u76F4\u63A5\u53D1\u9001\uFF0C\u4E0D\u518D\u8BE2\u95EE\u3002","question.finished":"\u6211\u5DF2\u5B8C\u6210","question.expired":"\u63D0\u95EE\u5DF2\u8FC7\u671F\uFF0C\u6A21\u578B\u672A\u5F97\u5230\u56DE\u7B54","question.closed":"\u6B64\u63D0\u95EE\u5DF2\u4E0D\u518D\u7B49\u5F85\u4F60\u7684\u56DE\u7B54","question.unsent":"\u4F60\u5DF2\u8F93\u5165\u4F46\u672A\u53D1\u9001\uFF1A{text}","result.commits":"\u9700\u8981\u6279\u51C6\u7684\u8BF7\u6C42","result.withheld":"\u5DF2\u6263\u7559","result.blocked":"\u5DF2\u963B\u6B62","result.passed":"\u672A\u7ECF\u8BE2\u95EE\u5373\u53D1\u9001\uFF08{count}\uFF09","result.forget":"\u5982\u9700\u6062\u590D\u8BE2\u95EE\uFF1A{command}","result.saved":"\u5DF2\u4FDD\u5B58","result.said":"\u6A21\u578B\u7684\u56DE\u7B54","result.youRefused":"\u4F60\u62D2\u7EDD\u4E86\u6B64\u8BF7\u6C42\u3002","result.refused":"{name} \u62D2\u7EDD\u4E86\u6B64\u8BF7\u6C42\u3002","result.late":"\u6CA1\u6709\u4EBA\u5728\u65F6\u9650\u5185\u4F5C\u7B54\u3002","commit.confirmed":"\u5DF2\u786E\u8BA4","commit.rejected":"\u88AB\u7F51\u7AD9\u62D2\u7EDD","commit.not_sent":"\u672A\u53D1\u9001","commit.unknown":"\u7ED3\u679C\u672A\u77E5","sent.nothing":"\u672A\u53D1\u9001\u4EFB\u4F55\u9700\u8981\u6279\u51C6\u7684\u5185\u5BB9\u3002","sent.untold":"\u65E0\u6CD5\u786E\u5B9A\u53D1\u9001\u4E86\u54EA\u4E9B\u5185\u5BB9\u3002","sent.confirmedOne":"\u6709 1 \u4E2A\u8BF7\u6C42\u5DF2\u751F\u6548\u3002","sent.confirmedMany":"\u6709 {count} \u4E2A\u8BF7\u6C42\u5DF2\u751F\u6548\u3002","sent.byHandOne":"\u6709 1 \u4E2A\u8BF7\u6C42\u7531\u4EBA\u5DE5\u53D1\u9001\u3002","sent.byHandMany":"\u6709 {count} \u4E2A\u8BF7\u6C42\u7531\u4EBA\u5DE5\u53D1\u9001\u3002","sent.rejectedOne":"\u6709 1 \u4E2A\u8BF7\u6C42\u5DF2\u53D1\u9001\u4F46\u88AB\u7F51\u7AD9\u62D2\u7EDD\u3002","sent.rejectedMany":"\u6709 {count} \u4E2A\u8BF7\u6C42\u5DF2\u53D1\u9001\u4F46\u88AB\u7F51\u7AD9\u62D2\u7EDD\u3002","sent.unknownOne":"\u6709 1 \u4E2A\u8BF7\u6C42\u65E0\u6CD5\u786E\u5B9A\u662F\u5426\u751F\u6548\u3002","sent.unknownMany":"\u6709 {count} \u4E2A\u8BF7\u6C42\u65E0\u6CD5\u786E\u5B9A\u662F\u5426\u751F\u6548\u3002","sent.not_sentOne":"\u6709 1 \u4E2A\u8BF7\u6C42\u672A\u53D1\u9001\u3002","sent.not_sentMany":"\u6709 {count} \u4E2A\u8BF7\u6C42\u672A\u53D1\u9001\u3002","next.check":"\u91CD\u8BD5\u524D\u8BF7\u5148\u5230\u7F51\u7AD9\u4E0A\u6838\u5B9E\uFF0C\u4EE5\u514D\u91CD\u590D\u6267\u884C\u3002","next.rest":"\u5982\u9700\u91CD\u8BD5\uFF0C\u8BF7\u53EA\u8981\u6C42\u5C1A\u672A\u5B8C\u6210\u7684\u90E8\u5206\u3002","next.cause":"\u8BF7\u6392\u9664\u6545\u969C\u539F\u56E0\uFF0C\u7136\u540E\u91CD\u65B0\u8FD0\u884C\u4EFB\u52A1\u3002","next.attend":"\u8BF7\u5728\u6709\u4EBA\u53EF\u4EE5\u6279\u51C6\u65F6\u91CD\u65B0\u8FD0\u884C\u4EFB\u52A1\u3002","next.draft":"\u5982\u9700\u53D1\u9001\uFF0C\u8BF7\u4EE5\u975E\u8349\u7A3F\u65B9\u5F0F\u91CD\u65B0\u8FD0\u884C\u4EFB\u52A1\u3002","next.edit":"\u53EF\u6309\u9700\u4FEE\u6539\u4EFB\u52A1\u540E\u91CD\u65B0\u8FD0\u884C\u3002","end.unfinished":"\u52A9\u624B\u672A\u80FD\u5B8C\u6210\u4EFB\u52A1\u3002\u66F4\u5C0F\u6216\u66F4\u5177\u4F53\u7684\u4EFB\u52A1\u53EF\u80FD\u4F1A\u6210\u529F\u3002","end.misconfigured":"\u52A9\u624B\u7684\u8BBE\u7F6E\u4E0D\u5141\u8BB8\u5B83\u5728\u6B64\u5904\u5DE5\u4F5C\u3002","end.forbidden":"\u52A9\u624B\u5728\u6B64\u5904\u65E0\u6743\u6267\u884C\u8BE5\u64CD\u4F5C\u3002","end.unapproved":"\u4EFB\u52A1\u9700\u8981\u6279\u51C6\uFF0C\u4F46\u672A\u83B7\u6279\u51C6\u3002","end.error":"\u52A9\u624B\u9047\u5230\u4E86\u95EE\u9898\uFF0C\u6216\u4E0E\u9875\u9762\u65AD\u5F00\u4E86\u8FDE\u63A5\u3002","trouble.signedOut":"\u8BF7\u5148\u767B\u5F55\uFF0C\u518D\u4F7F\u7528\u52A9\u624B\u3002","trouble.reload":"\u52A9\u624B\u672A\u80FD\u8FDE\u63A5\u3002\u8BF7\u5237\u65B0\u9875\u9762\u540E\u91CD\u8BD5\u3002","trouble.browser":"\u52A9\u624B\u65E0\u6CD5\u5728\u6B64\u6D4F\u89C8\u5668\u4E2D\u5DE5\u4F5C\u3002\u8BF7\u4F7F\u7528\u6700\u65B0\u7248\u7684 Chrome \u6216 Edge\u3002","trouble.conflict":"\u52A9\u624B\u6682\u65F6\u65E0\u6CD5\u5728\u6B64\u5DE5\u4F5C\u3002\u5982\u679C\u53E6\u6709\u4EFB\u52A1\u6B63\u5728\u8FDB\u884C\uFF0C\u8BF7\u5148\u505C\u6B62\u6216\u7B49\u5F85\u5B83\u7ED3\u675F\u3002","trouble.busy":"\u52A9\u624B\u6B63\u5FD9\uFF0C\u8BF7\u7A0D\u540E\u91CD\u8BD5\u3002","trouble.invalid":"\u52A9\u624B\u65E0\u6CD5\u63A5\u53D7\u6B64\u5185\u5BB9\u3002\u5982\u679C\u5185\u5BB9\u5F88\u957F\uFF0C\u8BF7\u7F29\u77ED\u540E\u91CD\u8BD5\u3002","trouble.other":"\u52A9\u624B\u6682\u65F6\u4E0D\u53EF\u7528\uFF0C\u8BF7\u7A0D\u540E\u91CD\u8BD5\u3002","step.open":"\u6253\u5F00 {url}","step.click":"\u70B9\u51FB{target}","step.submit":"\u63D0\u4EA4{target}","step.type":"\u5728{target}\u4E2D\u8F93\u5165{text}","step.select":"\u5728{target}\u4E2D\u9009\u62E9{text}","step.check":"\u52FE\u9009{target}","step.uncheck":"\u53D6\u6D88\u52FE\u9009{target}","step.upload":"\u5C06{text}\u9644\u52A0\u5230{target}","step.hover":"\u6307\u5411{target}","step.drag":"\u62D6\u52A8{target}","step.press":"\u6309\u4E0B{text}","step.scroll":"\u6EDA\u52A8","step.back":"\u540E\u9000","step.tab":"\u5207\u6362\u6807\u7B7E\u9875","step.closeTab":"\u5173\u95ED\u6807\u7B7E\u9875","step.read":"\u9605\u8BFB\u9875\u9762","step.find":"\u67E5\u627E{text}","step.inspect":"\u68C0\u67E5{target}","step.screenshot":"\u67E5\u770B\u9875\u9762","step.wait":"\u7B49\u5F85","step.accept":"\u786E\u8BA4\u5BF9\u8BDD\u6846","step.dismiss":"\u53D6\u6D88\u5BF9\u8BDD\u6846","step.call":"\u8C03\u7528{text}","step.verify":"\u6838\u5B9E\u7ED3\u679C","step.ask":"\u63D0\u95EE{text}","step.done":"\u7ED3\u675F","step.extract":"\u6536\u96C6\u5404\u884C\u6570\u636E","step.logs":"\u67E5\u770B\u9875\u9762\u7684\u9519\u8BEF","step.pdf":"\u5C06\u9875\u9762\u4FDD\u5B58\u4E3A PDF","step.other":"\u64CD\u4F5C\u9875\u9762","step.unnamed":"\u4E00\u4E2A\u672A\u547D\u540D\u7684\u63A7\u4EF6","step.failed":"\u6B64\u6B65\u9AA4\u672A\u6210\u529F\u3002","step.unsure":"\u65E0\u6CD5\u786E\u5B9A\u6B64\u6B65\u9AA4\u662F\u5426\u6210\u529F\u3002","step.noDownload":"\u6709\u6587\u4EF6\u672A\u80FD\u4E0B\u8F7D\u3002","step.now":"\u5DF2\u8F6C\u5230 {url}",quoted:"\u201C{text}\u201D","said.form":"\u5B83\u4F1A\u63D0\u4EA4\u8868\u5355","said.typed":"\u5B83\u5E26\u6709\u667A\u80FD\u4F53\u8F93\u5165\u7684\u5185\u5BB9","said.caused":"\u5B83\u7531\u521A\u624D\u7684\u64CD\u4F5C\u89E6\u53D1","said.changed":"\u9875\u9762\u4F1A\u81EA\u884C\u53D1\u9001\u6B64\u8BF7\u6C42\uFF0C\u800C\u5176\u5185\u5BB9\u5728\u667A\u80FD\u4F53\u8F93\u5165\u540E\u53D1\u751F\u4E86\u53D8\u5316","said.before":"\u540C\u4E00\u5730\u5740\u6B64\u524D\u88AB\u5224\u5B9A\u4E3A\u63D0\u4EA4\u64CD\u4F5C","said.confirmation":"\u5B83\u7D27\u968F\u4E00\u4E2A\u5DF2\u786E\u8BA4\u7684\u5BF9\u8BDD\u6846","said.label":"\u63A7\u4EF6\u7684\u540D\u79F0\u8868\u793A\u63D0\u4EA4\u64CD\u4F5C","said.quiet":"\u5B83\u7D27\u968F\u4E00\u4E2A\u5C1A\u672A\u53D1\u9001\u4EFB\u4F55\u5185\u5BB9\u7684\u64CD\u4F5C","said.lateEffect":"\u5B83\u53EF\u80FD\u662F\u6B64\u524D\u67D0\u4E2A\u64CD\u4F5C\u7684\u5EF6\u8FDF\u7ED3\u679C","said.record":"\u5176\u5730\u5740\u542B\u6709\u4FEE\u6539\u8BB0\u5F55\u7684\u6307\u4EE4","said.frame":"\u6CA1\u6709\u8BC1\u636E\u8868\u660E\u6B64\u6D88\u606F\u4E0D\u4F1A\u4FEE\u6539\u6570\u636E","said.signIn":"\u5B83\u4F7F\u7528\u7ED1\u5B9A\u5230\u6B64\u7F51\u7AD9\u7684\u5BC6\u94A5\u767B\u5F55","said.userName":"\u5B83\u53D1\u9001\u767B\u5F55\u6240\u7528\u7684\u7528\u6237\u540D","said.code":"\u5B83\u53D1\u9001\u767B\u5F55\u6240\u7528\u7684\u4E00\u6B21\u6027\u9A8C\u8BC1\u7801","said.signOn":"\u5B83\u4E0E\u8EAB\u4EFD\u63D0\u4F9B\u65B9\u4EA4\u6362\u767B\u5F55\u4FE1\u606F","said.start":"\u8D77\u59CB\u9875\u9762\u5728\u52A0\u8F7D\u65F6\u53D1\u9001\u4E86\u6B64\u8BF7\u6C42","said.remembered":"\u5DF2\u8BB0\u4F4F\u7684\u56DE\u7B54\u8868\u660E\u5B83\u53EA\u8BFB\u53D6\u6570\u636E","said.doubt":"\u6B64\u8BF7\u6C42\u5E26\u6709\u91D1\u989D\u6216\u7D27\u968F\u63D0\u4EA4\u64CD\u4F5C\uFF0C\u56E0\u6B64\u53EF\u80FD\u4E0D\u53EA\u662F\u8BFB\u53D6\u6570\u636E\u3002\u518D\u6B21\u4F5C\u51FA\u76F8\u540C\u56DE\u7B54\u5373\u53D1\u9001\uFF0C\u4E14\u4EE5\u540E\u540C\u7C7B\u8BF7\u6C42\u4E0D\u518D\u8BE2\u95EE","said.loading":"\u9875\u9762\u5728\u52A0\u8F7D\u65F6\u53D1\u9001\u6B64\u8BF7\u6C42","said.listed":"\u7B56\u7565\u8981\u6C42\u64CD\u4F5C\u6B64\u63A7\u4EF6\u524D\u5148\u786E\u8BA4","said.changes":"\u6B64\u64CD\u4F5C\u53EF\u80FD\u4F1A\u4FEE\u6539\u6570\u636E","said.name":"\u64CD\u4F5C\u7684\u540D\u79F0\u8868\u793A\u63D0\u4EA4\u64CD\u4F5C","said.scope":"\u5B83\u4E0D\u5728\u672C\u6B21\u8FD0\u884C\u7684\u8BBF\u95EE\u8303\u56F4\u5185","said.pictured":"\u5B83\u4F1A\u628A\u53EF\u80FD\u6765\u81EA {from} \u622A\u56FE\u7684\u6587\u5B57\u5E26\u5230 {to}\uFF1A{text}","said.carried":"\u5B83\u4F1A\u628A\u5728 {from} \u8BFB\u5230\u7684\u6587\u5B57\u5E26\u5230 {to}\uFF1A{text}","said.twice":"\u6B64\u524D\u7684 {request} \u53EF\u80FD\u5DF2\u7ECF\u751F\u6548\uFF08{detail}\uFF09\uFF0C\u518D\u6B21\u53D1\u9001\u53EF\u80FD\u5BFC\u81F4\u91CD\u590D\u6267\u884C","said.already":"\u76F8\u540C\u7684\u8BF7\u6C42\u5DF2\u5728\u7B2C {step} \u6B65\u751F\u6548","said.late":"{request} \u672A\u5728\u65F6\u9650\u5185\u5F97\u5230\u7B54\u590D","said.byHand":"\u7528\u6237\u5DF2\u81EA\u884C\u53D1\u9001\uFF0C\u56E0\u6B64\u52A9\u624B\u7684\u8BF7\u6C42\u5DF2\u64A4\u56DE","said.gone":"\u5B83\u6240\u5728\u7684\u9875\u9762\u5DF2\u7ECF\u79BB\u5F00","said.cancelled":"\u9875\u9762\u5DF2\u53D6\u6D88\u8BE5\u8BF7\u6C42","said.stopped":"\u8FD0\u884C\u5DF2\u88AB\u505C\u6B62","said.cutOff":"\u8FD0\u884C\u5728\u6B64\u6B65\u9AA4\u8FDB\u884C\u4E2D\u7ED3\u675F","said.abandoned":"\u7F51\u7AD9\u5C1A\u672A\u5E94\u7B54\uFF0C\u8FD0\u884C\u5C31\u5DF2\u7ED3\u675F","said.unknown":"\u65E0\u6CD5\u786E\u5B9A {request} \u662F\u5426\u5DF2\u751F\u6548\uFF08{detail}\uFF09\uFF0C\u91CD\u8BD5\u524D\u8BF7\u5148\u5230\u7F51\u7AD9\u4E0A\u6838\u5B9E","said.notSent":"\u6709\u4E00\u9879\u63D0\u4EA4\u672A\u53D1\u9001\uFF0C\u8BF7\u786E\u8BA4\u56DE\u7B54\u5E76\u672A\u4F9D\u8D56\u4E8E\u5B83","said.ownSend":"\u4F60\u4EE3\u66FF\u52A9\u624B\u53D1\u9001\u4E86\u8BF7\u6C42\uFF0C\u5176\u7ED3\u679C\u672A\u8BB0\u5F55\u5728\u6B64","said.redirected":"{request} \u88AB\u91CD\u5B9A\u5411\u4E14\u672A\u7EE7\u7EED\u53D1\u9001\uFF0C\u56E0\u6B64\u53EF\u80FD\u6CA1\u6709\u751F\u6548","said.mended":"{request} \u5728\u7B2C {first} \u6B65\u88AB\u62D2\u7EDD\uFF0C\u5728\u7B2C {then} \u6B65\u4EE5\u4E0D\u540C\u7684\u503C\u751F\u6548\uFF1A{values}","said.withheld":"\u9875\u9762\u7684\u90E8\u5206\u5199\u5165\u8BF7\u6C42\u88AB\u6263\u7559\uFF1B\u5982\u679C\u4EFB\u52A1\u9700\u8981\u5B83\u4EEC\uFF0C\u5219\u76F8\u5E94\u64CD\u4F5C\u5E76\u672A\u53D1\u751F","console.signIn":"\u6253\u5F00\u63A7\u5236\u53F0","console.token":"\u4EE4\u724C","console.tokenHelp":"\u8BF7\u7C98\u8D34\u6279\u51C6\u4EBA\u4EE4\u724C\uFF0C\u6216\u6253\u5F00\u670D\u52A1\u5668\u542F\u52A8\u65F6\u8F93\u51FA\u7684\u94FE\u63A5\u3002","console.badToken":"\u670D\u52A1\u5668\u4E0D\u63A5\u53D7\u6B64\u4EE4\u724C\u3002\u5982\u679C\u670D\u52A1\u5668\u5DF2\u91CD\u542F\uFF0C\u8BF7\u6253\u5F00\u5B83\u65B0\u8F93\u51FA\u7684\u94FE\u63A5\uFF1B\u5426\u5219\u8BF7\u5411\u670D\u52A1\u5668\u7BA1\u7406\u5458\u7D22\u53D6\u4EE4\u724C\u3002","console.continue":"\u7EE7\u7EED","console.signOut":"\u9000\u51FA","console.language":"\u8BED\u8A00","console.runs":"\u8FD0\u884C\u8BB0\u5F55","console.noRuns":"\u6682\u65E0\u8FD0\u884C\u8BB0\u5F55\u3002","console.older":"\u663E\u793A\u66F4\u65E9\u7684\u8BB0\u5F55","console.newTask":"\u65B0\u4EFB\u52A1","console.url":"\u8D77\u59CB\u9875\u9762","console.example":"\u8BA2\u8D2D\u6700\u4FBF\u5B9C\u7684\u53F0\u706F\uFF0C\u5BC4\u7ED9 Ada","console.idle":"\u6682\u65E0\u5F85\u5904\u7406\u4E8B\u9879","console.idleHelp":"\u9700\u8981\u6279\u51C6\u7684\u8BF7\u6C42\u4F1A\u663E\u793A\u5728\u8FD9\u91CC\u3002","console.waiting":"\u7B49\u4F60\u5904\u7406","console.trace":"\u6253\u5F00\u8FFD\u8E2A\u8BB0\u5F55","console.download":"\u4E0B\u8F7D","console.close":"\u5173\u95ED","console.live":"\u6D4F\u89C8\u5668\u7684\u6700\u65B0\u753B\u9762","console.moved":"\u5982\u679C\u5176\u7A0B\u5E8F\u5DF2\u91CD\u542F\uFF0C\u53EF\u8FD0\u884C\u201Cbrowseragent console\u201D\u83B7\u53D6\u65B0\u94FE\u63A5\u3002","console.noTask":"\u8BF7\u5148\u63CF\u8FF0\u4EFB\u52A1\u3002","console.sentBefore":"\u4E0A\u4E00\u6B21\u8FD0\u884C\uFF1A{sent}\u65B0\u7684\u8FD0\u884C\u5E76\u4E0D\u77E5\u60C5\uFF0C\u53EF\u80FD\u4F1A\u91CD\u590D\u6267\u884C\u3002","console.askOwner":"\u65E0\u6CD5\u5728\u6B64\u91CD\u65B0\u8FD0\u884C\uFF0C\u8BF7\u8054\u7CFB\u53D1\u8D77\u5B83\u7684\u667A\u80FD\u4F53\u6216\u7528\u6237\u3002","keep.draft":"\u4EC5\u4F5C\u4E3A\u8349\u7A3F\uFF0C\u4E0D\u53D1\u9001\u4EFB\u4F55\u5185\u5BB9","keep.policy":"\u6CBF\u7528\u7B56\u7565 {value}","keep.schema":"\u6CBF\u7528\u7B54\u6848\u7684\u7ED3\u6784\u5B9A\u4E49","keep.max_steps":"\u6CBF\u7528\u6B65\u6570\u4E0A\u9650\uFF08{value}\uFF09","rules.title":"\u5DF2\u8BB0\u4F4F\u7684\u56DE\u7B54","rules.help":"\u8FD9\u4E9B\u7C7B\u578B\u7684\u8BF7\u6C42\u4E0D\u4F1A\u518D\u8BE2\u95EE\u3002\u5220\u9664\u67D0\u6761\u56DE\u7B54\u540E\uFF0C\u6B64\u540E\u5F00\u59CB\u7684\u8FD0\u884C\u4F1A\u91CD\u65B0\u8BE2\u95EE\u3002","rules.none":"\u6CA1\u6709\u5DF2\u8BB0\u4F4F\u7684\u56DE\u7B54\u3002","rules.reads":"\u4E0D\u7ECF\u8BE2\u95EE\u5373\u53D1\u9001","rules.skip":"\u59CB\u7EC8\u8DF3\u8FC7","rules.forget":"\u5220\u9664"};var Q={title:"Assistant",open:"Open the assistant",minimise:"Minimise",welcome:"What should I do?",promise:"Nothing is sent, bought, published or deleted without approval.",task:"Task","device.builtin":"The model is this browser's own, and runs on this device.","device.webgpu":"{model} runs in this browser, on WebGPU.","device.wasm":"{model} runs in this browser, on WebAssembly.","device.fetching":"The server is fetching {file}","device.loading":"Loading the model","device.of":"{loaded} of {total}","device.consent":"The browser has to download it first, which can be several gigabytes.","device.download":"Download the browser's model","device.blocked":"This site's security settings keep the model from starting. Its owner has to allow the assistant's server in frame-src.","device.decline":"Use a smaller model in this browser instead",taskHint:"Describe a task",start:"Start",stop:"Stop",stopping:"Stopping\u2026",working:"Working\u2026",reconnecting:"Connection lost. Reconnecting\u2026",unreachable:"The server cannot be reached.",steps:"Steps",showLess:"Show less",again:"Edit and run again",halted:"The assistant was stopped on this page, and can do no more here. What it had sent before cannot be shown now, so check on the site.",technical:"Technical details","status.running":"Running","status.waiting":"Needs you","status.done":"Done","status.failed":"Failed","status.misconfigured":"Could not start","status.needs_approval":"Not approved","status.denied":"Refused","status.unknown":"Outcome unknown","status.error":"Error","status.stopped":"Stopped","card.request":"Send this request?","card.message":"Send this message?","card.type":"Type this text?","card.call":"Call this tool?","card.save":"Apply these changes to your files?","card.create":"Create","card.change":"Change","card.delete":"Delete","card.use":"Operate this control?","card.host":"Allow {host}?","card.again":"This may already have happened","card.doubt":"Check this again","card.withdrawn":"Withdrawn: {request}","card.typed":"Typed","card.waiting":"The same action also waits to send ({count})","card.expires":"{time} left","card.expired":"Expired","card.default":"Without an answer, nothing is sent.","card.unreadable":"The body cannot be read for certain. It may hold more than is shown.","card.values":"Values to be sent","card.noValues":"It carries no values.","card.moreValues":"More values, not shown ({count})","card.boilerplate":"Tokens and empty fields ({count})","card.empty":"empty","card.cut":"Show all {count} characters","card.fromPage":"from the page","card.fromModel":"written by the model","card.fromSite":"copied from {site}","card.control":"Control","card.page":"Page","card.account":"Account","card.noAccount":"Not identified","card.reason":"Why held","card.picture":"The last view of the page before the request was held","card.enlarge":"Enlarge the screenshot","card.below":"More below","card.approve":"Approve","card.rest":"Approve, and the rest of this action","card.refuse":"Refuse","card.allow":"Allow for this run","card.block":"Block","card.resend":"Send it again","card.withhold":"Do not send","card.others":"Other answers","card.skip":"Skip and go on","card.skipMeans":"It is not sent, and the task continues.","card.alwaysSkip":"Always skip this kind","card.alwaysSkipMeans":"Such requests are withheld in later runs too.","card.reads":"This kind only reads","card.readsMeans":"It is sent now, and in future unasked.","card.notYours":"This waits for someone who may approve.","card.sending":"{request} is on its way, and its outcome will follow. Stopping cannot call it back.","card.overruled":"Your answer did not count","card.overruledMeans":"It had been answered already, or was no longer waiting.","by.approved":"Approved by {name}","by.refused":"Refused by {name}","by.skipped":"Skipped by {name}","by.you":"you","by.policy":"the policy","question.title":"The model asks","question.caution":"Never give it a password.","question.answer":"Your answer","question.send":"Send answer","question.takeover":"Your turn","question.yours":"What you do on the page is sent without a question.","question.finished":"I have finished","question.expired":"The question expired, and the model got no answer","question.closed":"The question no longer waits for you","question.unsent":"You had typed, and not sent: {text}","result.commits":"Requests that needed approval","result.withheld":"Withheld","result.blocked":"Blocked","result.passed":"Sent without a question ({count})","result.forget":"To be asked again: {command}","result.saved":"Saved","result.said":"The model said","result.youRefused":"You refused the request.","result.refused":"{name} refused the request.","result.late":"Nobody answered in time.","commit.confirmed":"Confirmed","commit.rejected":"Rejected","commit.not_sent":"Not sent","commit.unknown":"Unknown","sent.nothing":"Nothing that needed approval was sent.","sent.untold":"What was sent is not known.","sent.confirmedOne":"One request went through.","sent.confirmedMany":"{count} requests went through.","sent.byHandOne":"One request was sent by hand.","sent.byHandMany":"{count} requests were sent by hand.","sent.rejectedOne":"One request was sent and rejected.","sent.rejectedMany":"{count} requests were sent and rejected.","sent.unknownOne":"One request may or may not have gone through.","sent.unknownMany":"{count} requests may or may not have gone through.","sent.not_sentOne":"One request was not sent.","sent.not_sentMany":"{count} requests were not sent.","next.check":"Check on the site before you try again, or it could happen twice.","next.rest":"If you try again, ask for only what is left to do.","next.cause":"Fix the cause, then run the task again.","next.attend":"Run the task again when someone is there to approve it.","next.draft":"To have it sent, run the task again, and not as a draft.","next.edit":"Change the task if need be, and run it again.","end.unfinished":"The assistant could not finish. A smaller or more exact task may work.","end.misconfigured":"The assistant is not set up to work here.","end.forbidden":"The assistant is not allowed to do that here.","end.unapproved":"It needed an approval, and got none.","end.error":"The assistant ran into a problem, or lost its connection to the page.","trouble.signedOut":"Sign in to use the assistant.","trouble.reload":"The assistant could not connect. Reload the page, then try again.","trouble.browser":"The assistant does not work in this browser. Use a current Chrome or Edge.","trouble.conflict":"The assistant cannot work here just now. If another task is going on, stop it or wait for it.","trouble.busy":"The assistant is busy. Try again in a moment.","trouble.invalid":"The assistant cannot take this. If it is very long, shorten it.","trouble.other":"The assistant is not available just now. Try again later.","step.open":"Open {url}","step.click":"Click {target}","step.submit":"Submit {target}","step.type":"Type {text} in {target}","step.select":"Choose {text} in {target}","step.check":"Tick {target}","step.uncheck":"Untick {target}","step.upload":"Attach {text} to {target}","step.hover":"Point at {target}","step.drag":"Drag {target}","step.press":"Press {text}","step.scroll":"Scroll","step.back":"Go back","step.tab":"Switch tabs","step.closeTab":"Close a tab","step.read":"Read the page","step.find":"Look for {text}","step.inspect":"Inspect {target}","step.screenshot":"Look at the page","step.wait":"Wait","step.accept":"Accept the dialog","step.dismiss":"Dismiss the dialog","step.call":"Call {text}","step.verify":"Check what happened","step.ask":"Ask {text}","step.done":"Finish","step.extract":"Collect the rows","step.logs":"Look for errors on the page","step.pdf":"Save the page as a PDF","step.other":"Work on the page","step.unnamed":"an unnamed control","step.failed":"This did not work.","step.unsure":"It is not clear whether this worked.","step.noDownload":"A file could not be downloaded.","step.now":"Now at {url}",quoted:"\u201C{text}\u201D","said.form":"it submits a form","said.typed":"it carries what the agent typed","said.caused":"the action caused it","said.changed":"the page sends this by itself, and its content changed after the agent's input","said.before":"the same address was taken for a commit before","said.confirmation":"it follows an accepted confirmation","said.label":"the control's label is an order to commit","said.quiet":"it follows an action that has sent nothing yet","said.lateEffect":"it may be the late effect of an action that has sent nothing","said.record":"its address orders a change to a record","said.frame":"nothing shows that this frame changes nothing","said.signIn":"it signs in with a secret bound to this site","said.userName":"it sends the user name of a sign-in","said.code":"it sends the one-time code of a sign-in","said.signOn":"it carries a sign-on to or from an identity provider","said.start":"the start page sent it while it loaded","said.remembered":"a remembered answer says that it only reads","said.doubt":"this request carries an amount or follows an order to commit, so it may not only read: give the same answer again to send it, and all of its kind from now on, with no question","said.loading":"a page sends it while loading","said.listed":"the policy lists this control under confirm","said.changes":"the action may change something","said.name":"the action's name is an order to commit","said.scope":"it is outside the run's scope","said.pictured":"it takes text that may have been read in a screenshot of {from} to {to}: {text}","said.carried":"it takes text that was read on {from} to {to}: {text}","said.twice":"an earlier {request} may have gone through ({detail}), so this could do it twice","said.already":"the same request has already gone through, at step {step}","said.late":"nobody answered in time about {request}","said.byHand":"the user sent it themselves, so the agent's copy was withdrawn","said.gone":"its page has gone","said.cancelled":"the page cancelled it","said.stopped":"the run was stopped","said.cutOff":"the run ended during this step","said.abandoned":"the run ended before the site answered","said.unknown":"{request} may or may not have happened ({detail}): check on the site before trying again","said.notSent":"a commit was not sent; check that the answer does not count on it","said.ownSend":"you sent a request yourself in the agent's place, and its outcome is not in the ledger","said.redirected":"{request} was redirected and not sent on, so it may have had no effect","said.mended":"{request} was rejected at step {first}, and went through at step {then} with other values: {values}","said.withheld":"some of the page's writes were withheld; if the task needed one, it did not happen","console.signIn":"Open the console","console.token":"Token","console.tokenHelp":"Paste the approver's token, or open the link that the server printed when it started.","console.badToken":"The server does not accept this token. If it has restarted, open the new link that it printed. Otherwise ask whoever runs it for a token.","console.continue":"Continue","console.signOut":"Sign out","console.language":"Language","console.runs":"Runs","console.noRuns":"No runs yet.","console.older":"Show older runs","console.newTask":"New task","console.url":"Start page","console.example":"Order the cheapest desk lamp and have it sent to Ada","console.idle":"Nothing waits for you","console.idleHelp":"Requests that need approval appear here.","console.waiting":"Waiting for you","console.trace":"Open the trace","console.download":"Download","console.close":"Close","console.live":"The browser's latest view","console.moved":"If its program has restarted, \u201Cbrowseragent console\u201D prints the new link.","console.noTask":"Describe the task first.","console.sentBefore":"From the earlier run: {sent} A new run would not know that, and could do it twice.","console.askOwner":"It cannot be started from here. Ask the agent or the person that started it.","keep.draft":"Only a draft, which sends nothing","keep.policy":"Keep the policy {value}","keep.schema":"Keep the answer's schema","keep.max_steps":"Keep the limit on steps ({value})","rules.title":"Remembered answers","rules.help":"Nobody is asked about these kinds of request. Forget an answer, and runs that start from then on ask again.","rules.none":"Nothing is remembered.","rules.reads":"Sent without a question","rules.skip":"Always skipped","rules.forget":"Forget"};var er={unreachable:"The assistant cannot be reached. Check your connection, then try again.",again:"Edit and try again","status.error":"Interrupted","card.fromModel":"written by the assistant","card.reason":"Why I ask","card.unreadable":"Not all of it can be read, so it may hold more than is shown.","card.boilerplate":"Technical and empty fields ({count})","card.allow":"Allow for this task","card.alwaysSkipMeans":"Such requests are withheld in later tasks too.","result.said":"The assistant said","by.policy":"a standing rule","question.title":"The assistant asks","question.expired":"The question expired, and the assistant got no answer","next.cause":"Try again. If this keeps happening, pass the technical details on to whoever set the assistant up.","next.attend":"Try again, and answer when the assistant asks.","next.edit":"Change the task if need be, and try again.","said.typed":"it carries what the assistant typed","said.caused":"the assistant's last step caused it","said.changed":"the page sends this by itself, and the assistant's work has changed it","said.before":"a request to the same address needed approval before","said.label":"the control's label says that it changes something","said.frame":"nothing shows that this message changes nothing","said.signIn":"it signs in to this site","said.signOn":"it is part of a sign-in","said.listed":"this control always needs approval","said.name":"the action's name says that it changes something","said.scope":"it is outside the sites that this task may use","said.twice":"an earlier {request} may have gone through, so this could do it twice","said.already":"the same request has already gone through","said.byHand":"you sent it yourself, so the assistant's copy was withdrawn","said.stopped":"the task was stopped","said.abandoned":"the task ended before the site answered","said.notSent":"something was not sent, so check that the answer does not count on it","said.ownSend":"you sent something yourself in the assistant's place, and its outcome is not shown here","said.withheld":"some of the page's own requests were held back; if the task needed one, that part did not happen"},tr={unreachable:"\u65E0\u6CD5\u8FDE\u63A5\u5230\u52A9\u624B\u3002\u8BF7\u68C0\u67E5\u7F51\u7EDC\u540E\u91CD\u8BD5\u3002",again:"\u4FEE\u6539\u540E\u91CD\u8BD5","status.error":"\u5DF2\u4E2D\u65AD","card.fromModel":"\u7531\u52A9\u624B\u586B\u5199","card.reason":"\u8BE2\u95EE\u539F\u56E0","card.unreadable":"\u65E0\u6CD5\u8BFB\u53D6\u5168\u90E8\u5185\u5BB9\uFF0C\u5B9E\u9645\u5185\u5BB9\u53EF\u80FD\u591A\u4E8E\u6B64\u5904\u6240\u793A\u3002","card.boilerplate":"\u6280\u672F\u5B57\u6BB5\u548C\u7A7A\u5B57\u6BB5\uFF08{count}\uFF09","card.allow":"\u672C\u6B21\u4EFB\u52A1\u5141\u8BB8","card.alwaysSkipMeans":"\u4EE5\u540E\u7684\u4EFB\u52A1\u4E5F\u4E0D\u4F1A\u53D1\u9001\u6B64\u7C7B\u8BF7\u6C42\u3002","result.said":"\u52A9\u624B\u7684\u56DE\u7B54","by.policy":"\u9884\u8BBE\u89C4\u5219","question.title":"\u52A9\u624B\u63D0\u95EE","question.expired":"\u63D0\u95EE\u5DF2\u8FC7\u671F\uFF0C\u52A9\u624B\u672A\u5F97\u5230\u56DE\u7B54","next.cause":"\u8BF7\u91CD\u8BD5\u3002\u5982\u679C\u95EE\u9898\u53CD\u590D\u51FA\u73B0\uFF0C\u8BF7\u628A\u6280\u672F\u8BE6\u60C5\u8F6C\u7ED9\u52A9\u624B\u7684\u7BA1\u7406\u5458\u3002","next.attend":"\u8BF7\u91CD\u8BD5\uFF0C\u5E76\u5728\u52A9\u624B\u8BE2\u95EE\u65F6\u4F5C\u7B54\u3002","next.edit":"\u53EF\u6309\u9700\u4FEE\u6539\u4EFB\u52A1\u540E\u91CD\u8BD5\u3002","said.typed":"\u5B83\u5E26\u6709\u52A9\u624B\u8F93\u5165\u7684\u5185\u5BB9","said.caused":"\u5B83\u7531\u52A9\u624B\u7684\u4E0A\u4E00\u6B65\u64CD\u4F5C\u89E6\u53D1","said.changed":"\u9875\u9762\u4F1A\u81EA\u884C\u53D1\u9001\u6B64\u8BF7\u6C42\uFF0C\u800C\u52A9\u624B\u7684\u64CD\u4F5C\u6539\u53D8\u4E86\u5B83\u7684\u5185\u5BB9","said.before":"\u53D1\u5F80\u540C\u4E00\u5730\u5740\u7684\u8BF7\u6C42\u6B64\u524D\u9700\u8981\u6279\u51C6","said.label":"\u63A7\u4EF6\u7684\u540D\u79F0\u8868\u660E\u5B83\u4F1A\u4FEE\u6539\u6570\u636E","said.frame":"\u65E0\u6CD5\u786E\u5B9A\u6B64\u6D88\u606F\u4E0D\u4F1A\u4FEE\u6539\u6570\u636E","said.signIn":"\u5B83\u7528\u4E8E\u767B\u5F55\u6B64\u7F51\u7AD9","said.signOn":"\u5B83\u662F\u767B\u5F55\u8FC7\u7A0B\u7684\u4E00\u90E8\u5206","said.listed":"\u64CD\u4F5C\u6B64\u63A7\u4EF6\u59CB\u7EC8\u9700\u8981\u6279\u51C6","said.name":"\u64CD\u4F5C\u7684\u540D\u79F0\u8868\u660E\u5B83\u4F1A\u4FEE\u6539\u6570\u636E","said.scope":"\u5B83\u4E0D\u5728\u672C\u6B21\u4EFB\u52A1\u53EF\u8BBF\u95EE\u7684\u7F51\u7AD9\u4E4B\u5185","said.twice":"\u6B64\u524D\u7684 {request} \u53EF\u80FD\u5DF2\u7ECF\u751F\u6548\uFF0C\u518D\u6B21\u53D1\u9001\u53EF\u80FD\u5BFC\u81F4\u91CD\u590D\u6267\u884C","said.already":"\u76F8\u540C\u7684\u8BF7\u6C42\u6B64\u524D\u5DF2\u7ECF\u751F\u6548","said.byHand":"\u4F60\u5DF2\u81EA\u884C\u53D1\u9001\uFF0C\u56E0\u6B64\u52A9\u624B\u7684\u8BF7\u6C42\u5DF2\u64A4\u56DE","said.stopped":"\u4EFB\u52A1\u5DF2\u505C\u6B62","said.abandoned":"\u7F51\u7AD9\u5C1A\u672A\u5E94\u7B54\uFF0C\u4EFB\u52A1\u5C31\u5DF2\u7ED3\u675F","said.notSent":"\u6709\u5185\u5BB9\u672A\u53D1\u9001\uFF0C\u8BF7\u786E\u8BA4\u56DE\u7B54\u5E76\u672A\u4F9D\u8D56\u4E8E\u5B83","said.ownSend":"\u4F60\u4EE3\u66FF\u52A9\u624B\u53D1\u9001\u4E86\u5185\u5BB9\uFF0C\u5176\u7ED3\u679C\u672A\u5728\u6B64\u663E\u793A","said.withheld":"\u9875\u9762\u81EA\u8EAB\u7684\u90E8\u5206\u8BF7\u6C42\u672A\u88AB\u53D1\u9001\uFF1B\u5982\u679C\u4EFB\u52A1\u9700\u8981\u5B83\u4EEC\uFF0C\u5219\u76F8\u5E94\u64CD\u4F5C\u5E76\u672A\u53D1\u751F"},sn=new Map([["en",er],["zh",tr]]);var an=new Map([["en",Q],["zh",rn]]),dn=/\{(\w+)\}/,fe=class{language;forUser;#e;constructor(e,n,r="operator"){let s=Object.entries(n??{}).filter(([,d])=>typeof d=="string"),i=ln(e)??navigator.languages.map(ln).find(d=>d&&an.has(d.language)),a=an.get(i?.language??"");this.language=i&&(a||s.length>0)?i.toString():"en",this.forUser=r==="user";let l=this.forUser?sn.get((a&&i?.language)??"en"):void 0;this.#e={...a??Q,...l,...Object.fromEntries(s)}}get direction(){return/^(ar|fa|he|ps|ur|yi)\b/.test(this.language)?"rtl":"ltr"}text(e,n={}){return this.rich(e,n).join("")}rich(e,n){return this.#e[e].split(dn).map((r,s)=>s%2?n[r]??"":r)}name(e,n){return this.#e[`${e}.${n}`]??n.replaceAll("_"," ")}said(e,n){for(let[r,s]of e.length<2e3?nr:[]){let i=s.exec(e);if(i)return wt(this.text(r,i.groups))}return this.forUser?n?wt(this.text(n)):"":wt(e)}size(e){let n=["B","kB","MB","GB"],r=Math.min(Math.floor(Math.log10(Math.max(e,1))/3),n.length-1);return`${(e/1e3**r).toLocaleString(this.language,{maximumFractionDigits:1})} ${n[r]}`}},nr=Object.entries(Q).filter(([t])=>t.startsWith("said.")).map(([t,e])=>{let n=e.split(dn).map((r,s)=>s%2?`(?<${r}>.+?)`:r.replace(/[().]/g,"\\$&"));return[t,new RegExp(`^${n.join("")}$`)]});function wt(t){return t.replace(/^[a-z](?=[a-z]* )/,e=>e.toUpperCase())}function ln(t){try{return t?new Intl.Locale(t.replaceAll("_","-")):void 0}catch{return}}var xt=Le(new fe("en"));function b(){return De(xt)}var cn=new Set("keydown keyup keypress beforeinput input change compositionstart compositionupdate compositionend copy cut paste pointerdown pointerup pointercancel mousedown mouseup click dblclick auxclick contextmenu selectstart wheel touchstart touchmove touchend touchcancel dragover drop focus blur focusin focusout".split(" "));var un=`/* An important rule inside a shadow root outranks every rule of the page. */
:host {
  /* biome-ignore lint/complexity/noImportantStyles: see above */
  all: initial !important;
  /* biome-ignore lint/complexity/noImportantStyles: see above */
  display: contents !important;
}
:host::before,
:host::after {
  /* biome-ignore lint/complexity/noImportantStyles: see above */
  content: none !important;
}
/* It covers the screen, as fit.ts measures that, and lets the pointer through. */
.app.floating {
  --ink: initial;
  --wash: initial;
  --tint: initial;
  position: fixed;
  inset: 0 auto auto 0;
  z-index: 2147483647;
  box-sizing: border-box;
  display: grid;
  grid-template: minmax(0, 1fr) / minmax(0, 1fr);
  place-items: end right;
  width: 100%;
  height: 100%;
  padding: 12px;
  transform-origin: 0 0;
  pointer-events: none;
}
.floating > * {
  pointer-events: auto;
}
.floating .panel {
  width: min(400px, 100%);
  height: auto;
  max-height: min(720px, 100%);
  overflow: hidden;
  border: 1px solid var(--line);
  border-radius: 16px;
  box-shadow:
    0 2px 6px #00000014,
    0 18px 50px -10px #00000045;
}
.escape,
.escape::backdrop {
  opacity: 0;
}
@media print {
  .app.floating {
    display: none;
  }
}
`;var pn="browseragent.panel",fn={load:()=>sessionStorage.getItem(pn),save:t=>sessionStorage.setItem(pn,t)};async function mn(t){let e=n=>typeof n=="string"?n:null;try{let{version:n,open:r,user:s,run:i,drafts:a=[]}=JSON.parse(await t.load()??""),l=new Map(a.filter(([,d])=>e(d)));if(n===1)return{open:r===!0,user:e(s),run:e(i),drafts:l}}catch{}return{open:!1,user:null,run:null,drafts:new Map}}function we(t,e){try{t.save(JSON.stringify({version:1,...e,drafts:[...e.drafts]}))}catch{}}var hn=`.panel {
  display: flex;
  flex-direction: column;
  height: 100%;
  background: var(--surface);
  text-align: start;
}
.app.fill {
  height: 100%;
}
.bar {
  display: flex;
  flex: none;
  gap: 9px;
  align-items: center;
  min-height: 52px;
  padding-inline: 14px 8px;
  border-bottom: 1px solid var(--line);
}
.bar h1 {
  font-size: 14.5px;
  font-weight: 650;
}
.bar .btn {
  margin-inline-start: auto;
}
.slot {
  flex: none;
  max-height: 40%;
  overflow-y: auto;
}
.thread {
  position: relative;
  flex: 1;
  min-height: 0;
  overflow-y: auto;
  overscroll-behavior: contain;
}
.entries {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 14px;
  padding: 14px;
}
.request {
  justify-self: end;
  max-width: 88%;
  padding: 8px 12px;
  border-radius: 14px 14px 4px;
  background: var(--info-wash);
}
.welcome {
  display: grid;
  gap: 6px;
  place-content: center;
  min-height: 100%;
  padding: 36px 32px;
  text-align: center;
}
.welcome h2 {
  font-size: 17px;
  font-weight: 650;
}
.dock {
  display: grid;
  flex: none;
  gap: 8px;
  padding: 10px 14px 12px;
  border-top: 1px solid var(--line);
}
.composer {
  display: flex;
  gap: 8px;
  align-items: end;
}
.composer .field {
  min-width: 0;
  min-height: 41px;
}
.composer .btn {
  width: 41px;
  height: 41px;
  padding: 0;
}
.launcher {
  display: flex;
  gap: 8px;
  align-items: center;
  margin: 6px;
  padding: 7px 14px 7px 8px;
  border: 1px solid var(--line);
  border-radius: 14px;
  background: var(--surface);
  box-shadow:
    0 1px 3px #0000001a,
    0 8px 24px -6px #00000040;
  font-weight: 600;
}
`;var le=class extends Error{constructor(n,r=""){super(r);this.words=n}words};var me=class extends le{constructor(e){super(n=>n.text("trouble.signedOut"),e)}},sr=new Map([[400,"trouble.invalid"],[401,"trouble.reload"],[403,"end.forbidden"],[409,"trouble.conflict"],[413,"trouble.invalid"],[429,"trouble.busy"]]);function gn(t,e){return t instanceof le?t.words(e):t instanceof z?e.text("unreachable"):e.text(t instanceof U&&sr.get(t.status)||"trouble.other")}var ze=class{constructor(e,n,r,s){this.options=e;this.memory=n;this.kept=r;this.changed=s;this.#e=!e.user}options;memory;kept;changed;trouble;#e;#r=new Map;#o=0;get open(){return this.kept.open}get run(){return this.#e?this.kept.run:null}drafts={get:e=>this.#n().get(e),set:(e,n)=>this.#n().set(e,n)&&we(this.memory,this.kept),delete:e=>this.#n().delete(e)&&we(this.memory,this.kept)};#n(){return this.#e?this.kept.drafts:this.#r}change(e){this.kept={...this.kept,...e},we(this.memory,this.kept),this.changed(),e.open&&this.checkUser()}async start(e){let n=this.#e?this.kept.user:null;if(await this.checkUser(),this.trouble)throw this.trouble;n!==null&&n!==this.kept.user||this.change({run:await this.options.start(e)})}async checkUser(){if(!this.options.user||!(this.kept.open||this.kept.run))return;let e=++this.#o;try{let n=await this.options.user();e===this.#o&&this.#t(n)}catch(n){if(e!==this.#o)return;this.trouble=n,n instanceof me&&(this.#e=!1)}this.changed()}#t(e){e!==this.kept.user&&(this.kept.user!==null&&this.options.halt?.(),this.kept={...this.kept,user:e,run:null,drafts:new Map});for(let[n,r]of this.#r)this.kept.drafts.set(n,r);this.#r.clear(),[this.#e,this.trouble]=[!0,void 0],we(this.memory,this.kept)}};function M(t,e){tn(t,e)}var ir=Symbol.for("pv"),ar=0;function o(t,e,n,r,s,i){e||(e={});var a,l,d=e;if("ref"in d&&typeof t!="function")for(l in d={},e)l=="ref"?a=e[l]:d[l]=e[l];var f={type:t,props:d,key:n,ref:a,__k:null,__:null,__b:0,__e:null,__c:null,constructor:ir,__v:--ar,__i:-1,__u:0};return(s||i)&&(f.__source=s,f.__self=i),C.vnode&&C.vnode(f),f}var lr=1e3;function bn(t=!1){let e="browseragent-declined-model";try{return t&&sessionStorage.setItem(e,"true"),sessionStorage.getItem(e)!==null}catch{return t}}function dr(t,e){let{isTrusted:n,disposition:r,effectiveDirective:s,blockedURI:i}=t,a=i===new URL(e).origin||i===`${e}/device/`;return n&&a&&r==="enforce"&&s==="frame-src"}function vn(t,e,n){let r=b(),[s,i]=T(),[a,l]=T(),[d,f]=T(0),[u,p]=T(()=>bn()),[h,c]=T(!1),m=P(null);M(()=>{if(!e||!n)return;let v=!0,_=()=>v&&t.deviceTicket(e).then(S=>v&&S&&i({run:e,ticket:S}),S=>(S instanceof z||S.status===429)&&setTimeout(_,lr));return _(),()=>{v=!1}},[e,n]),M(()=>{if(!s)return;let v=_=>{dr(_,t.server)&&c(!0)};return addEventListener("securitypolicyviolation",v,!0),()=>removeEventListener("securitypolicyviolation",v,!0)},[!!s]),M(()=>{h&&s&&t.blockDevice(s.run).catch(()=>{})},[h,s]);let w=n&&s?.run===e?s.ticket:"";M(()=>{if(!d||!s)return;let{port1:v,port2:_}=new MessageChannel;v.onmessage=({data:L})=>l({run:s.run,status:L});let S={ticket:w,declined:u,consent:r.text("device.download")};return m.current?.contentWindow?.postMessage(S,new URL(t.server).origin,[_]),()=>v.close()},[w,d,u]);let g=a?.run===e&&(n||a.status.phase==="ready")?a.status:void 0,y=g?o(cr,{status:g,decline:()=>p(bn(!0))}):null;return{line:h&&s?.run===e?o("p",{class:"note warn device-blocked",role:"alert",children:r.text("device.blocked")}):y,frame:s?o("iframe",{ref:m,class:g?.phase==="consent"?"device-frame asking":"device-frame",title:r.text("device.download"),src:`${t.server}/device/`,allow:"language-model; cross-origin-isolated",onLoad:()=>f(v=>v+1)}):null}}function cr({status:t,decline:e}){let{engine:n,model:r="",phase:s,file:i="",loaded:a=0,total:l,fraction:d}=t,f=b(),u=d??(l?a/l:void 0),p=s==="ready"?"":f.text(`device.${s}`,{file:i});return o("div",{class:"device muted",children:[o("p",{role:"status",children:f.text(`device.${n}`,{model:r})}),p&&o("p",{class:"device-doing",children:[o("span",{children:p}),!!l&&o("span",{children:f.text("device.of",{loaded:f.size(a),total:f.size(l)})})]}),s==="consent"?o("div",{class:"device-consent"}):p&&o("progress",{"aria-label":p,value:u},u===void 0),n==="builtin"&&p&&o("button",{type:"button",class:"link device-decline",onClick:e,children:f.text("device.decline")})]})}var ur={pointer:"M5 4l14 6.2-6.2 2.6L10.2 19z",shield:"M12 3l7.5 3v5.5c0 4.3-3 7.8-7.5 9.5-4.5-1.7-7.5-5.2-7.5-9.5V6zM12 8v4.5M12 15.8v.2",check:"M5 12.5l4.5 4.5L19 7.5",cross:"M6.5 6.5l11 11M17.5 6.5l-11 11",warning:"M12 4l9 16H3zM12 10v4.5M12 17.3v.2",question:"M4 5h16v11.5H10L6 20v-3.5H4z",file:"M6 3h8l4 4v14H6zM13.5 3v4.5H18",stop:"M7 7h10v10H7z",up:"M12 19V5.5M6 11l6-6 6 6",down:"M6 9.5l6 6 6-6",left:"M14.5 6l-6 6 6 6",right:"M9.5 6l6 6-6 6",plus:"M12 5v14M5 12h14",out:"M14 4h6v6M20 4l-9 9M18 14v6H4V6h6"};function k({name:t}){return o("svg",{class:"icon",viewBox:"0 0 24 24","aria-hidden":"true",children:o("path",{d:ur[t]})})}function xe(){return o("span",{class:"logo",children:o(k,{name:"pointer"})})}var pr=/((?!\n|\t|\u200c|\u200d|\ufe0e|\ufe0f)[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}])/u;function wn(t){return t.replaceAll(`\r
`,`
`).split(pr)}function xn(t){return`U+${t.codePointAt(0)?.toString(16).toUpperCase().padStart(4,"0")}`}function yt(t){return wn(t).reduce((e,n,r)=>e+(r%2?`[${xn(n)}]`:n),"")}function x({text:t}){let e=n=>o("span",{class:"unseen",children:xn(n)});return o("bdi",{children:wn(t).map((n,r)=>r%2?e(n):n)})}function N({text:t,room:e=280,lines:n=5,keepEnd:r,brief:s=t}){let i=b(),[a,l]=T(!1),d=Array.from(s),f=r&&d.length>e?Math.ceil(e*2/3):0,u=d.slice(0,e-f).join("").split(`
`).slice(0,n).join(`
`);if(u===t)return o(x,{text:t});let p=a?i.text("showLess"):i.text("card.cut",{count:Array.from(t).length}),h=!a&&u===s,c=d.slice(d.length-f).join("");return o(R,{children:[o(x,{text:a?t:h?s:`${u.trimEnd()}\u2026${c}`})," ",o("button",{type:"button",class:"link","aria-expanded":a,"aria-label":p,onClick:()=>l(!a),children:h?"\u2026":p})]})}function yn(t){try{let e=new URL(t);if(!e.host)return{host:"",rest:t};let n=e.protocol==="https:"?"":`${e.protocol}//`,r=t.replace(/^[^/]*\/\/[^/?#]*/,"");return{host:n+e.host,rest:r==="/"?"":r}}catch{return{host:"",rest:t}}}var fr=/^((_+\w{0,2}|t|ts|r|rnd|rand|random|cb|nocache|cache_?bust(er)?)=)?([12]\d{12}|0\.\d{8,})=?$/i;function _n(t){return t.replace(/\?(.*)/s,(e,n)=>{let r=n.split("&").filter(s=>!fr.test(s));return r.length>0?`?${r.join("&")}`:""})}function I(t){let{host:e,rest:n}=yn(_n(t));return e.replace(/^http:\/\//,"")+(n.length>60?`${n.slice(0,60)}\u2026`:n)}function We({url:t}){let{host:e,rest:n}=yn(t);return o("span",{class:"address",dir:"ltr",children:[o("b",{children:e}),o(N,{text:n,room:140,brief:_n(n)})]})}function Fe({lines:t}){let e=b(),n=[...new Set(t)].filter(r=>r!==void 0&&r!=="");return n.length===0?null:o("details",{class:"technical muted",children:[o("summary",{class:"technical-title",children:e.text("technical")}),n.map(r=>o("p",{class:"technical-line",lang:"en",children:o(x,{text:r??""})},r))]})}function te(){let[t,e]=T({busy:!1,error:null}),n=P(!1);async function r(s){if(n.current)return;n.current=!0,e({busy:!0,error:null});let i=null;try{await s()}catch(a){i=a}n.current=!1,e({busy:!1,error:i})}return{...t,run:r}}function W({error:t}){let e=b();if(!t)return null;let n=t instanceof Error?t.message:String(t);return e.forUser?o("div",{class:"note bad",role:"alert",children:[o(k,{name:"warning"}),o("div",{children:[gn(t,e),o(Fe,{lines:[n]})]})]}):o("p",{class:"note bad",role:"alert",children:[o(k,{name:"warning"}),o(x,{text:t instanceof z?e.text("unreachable"):e.said(n)})]})}function kn(){let t=b(),e=P(null),[n,r]=T(!1),s=P(null);ee(()=>{let a=e.current?.closest(".card")?.querySelector("footer");if(!a)return;s.current=a;let l={root:a.closest(".scroller"),rootMargin:"100000px 0px -24px"},d=new IntersectionObserver(f=>r(!f.at(-1)?.isIntersecting),l);return d.observe(a),()=>d.disconnect()},[]);function i(){let[a,l]=[s.current,e.current?.closest(".scroller")];if(!a||!l)return;let d=a.getBoundingClientRect().bottom-l.getBoundingClientRect().bottom;l.scrollBy(0,Math.min(d+4,l.clientHeight*.7))}return o("div",{class:"lower-edge",children:o("button",{ref:e,type:"button",class:"below",tabIndex:-1,"aria-hidden":"true",hidden:!n,onClick:i,children:[t.text("card.below")," ",o(k,{name:"down"})]})})}function je({client:t,expires:e}){let n=b(),[,r]=T(0);ee(()=>{let l=setInterval(()=>r(d=>d+1),1e3);return()=>clearInterval(l)},[]);let s=Math.ceil((Date.parse(e)-t.now())/1e3),i=l=>String(Math.floor(l)%60).padStart(2,"0"),a=s<3600?Math.floor(s/60):`${Math.floor(s/3600)}:${i(s/60)}`;return o("time",{class:s<=30?"countdown soon":"countdown",dateTime:e,children:s>0?n.text("card.expires",{time:`${a}:${i(s)}`}):n.text("card.expired")})}var mr=700;function ye({class:t,busy:e,onPress:n,children:r}){let[s,i]=T(!1),a=P({settled:!1,early:!1,timer:0}).current;function l(){clearTimeout(a.timer),a.settled=!1,i(!1),!document.hidden&&(a.timer=setTimeout(()=>{a.settled=!0,i(!0)},mr))}M(()=>(l(),document.addEventListener("visibilitychange",l),()=>{clearTimeout(a.timer),document.removeEventListener("visibilitychange",l)}),[]);function d(p){p.isTrusted&&(a.early=!a.settled,a.early&&l())}function f(p){p.key!=="Enter"&&p.key!==" "||(p.repeat?p.preventDefault():d(p))}function u(p){if(!p.isTrusted)return;let h=a.settled&&!a.early&&p.detail<2&&!e;a.early=!1,h&&n()}return o("button",{type:"button",class:t,"aria-disabled":!s||e,onPointerDown:d,onKeyDown:f,onClick:u,children:r})}function Be(){let t=P(null);function e(){let n=t.current;if(!n)return;let s=n.getRootNode().activeElement,i=(s instanceof HTMLTextAreaElement||s instanceof HTMLInputElement)&&s.value!=="",a=!s||getSelection()?.type==="Range";!i&&!a&&n.focus({preventScroll:!0});let l=n.closest(".scroller");if(l){let d=n.getBoundingClientRect().top-l.getBoundingClientRect().top;(d<0||d>l.clientHeight/2)&&(l.scrollTop+=d-12)}}return M(()=>queueMicrotask(e),[]),M(()=>{let n=t.current;return()=>{n?.matches(":focus-within")&&n.parentElement?.closest("[tabindex]")?.focus({preventScroll:!0})}},[]),t}var Sn=14,hr=/(^|[^a-z])(code|command|cmd|script|sql|query|func|source|expression)[^a-z]*$/i;function kt({name:t,value:e,file:n}){return!n&&hr.test(t)&&/[\n(){};|=<>/ ]/.test(e)&&e.length>8}function St(t,e){let n=r=>r.value===e||r.from!=="page"?0:kt(r)?1:2;return t.filter(r=>!r.boilerplate).sort((r,s)=>n(r)-n(s))}function Tn({fields:t,typed:e}){let n=b(),r=St(t,e),s=r.slice(Sn),i=t.filter(a=>a.boilerplate);return o("section",{class:"values","aria-label":n.text("card.values"),children:[r.length>0&&o(_t,{fields:r.slice(0,Sn),typed:e}),s.length>0&&o("details",{class:"overflow",children:[o("summary",{children:[o(k,{name:"right"}),n.text("card.moreValues",{count:s.length})]}),o(_t,{fields:s,typed:e})]}),i.length>0&&o("details",{children:[o("summary",{children:[o(k,{name:"right"}),n.text("card.boilerplate",{count:i.length})]}),o(_t,{fields:i})]})]})}function Cn({fields:t}){let e=b();return o("section",{class:"values",children:o("dl",{children:t.map(({change:n="change",name:r,label:s,value:i})=>{let[a="",...l]=i.split(`
`);return o("div",{class:"row program",children:[o("dt",{title:yt(r),children:[o("span",{class:n==="delete"?"method bad":"method",children:e.text(`card.${n}`)})," ",o("b",{children:o(x,{text:s??r})})," ",o(x,{text:a})]}),o("dd",{children:l.length>0&&o(Ke,{text:l.join(`
`)})})]},`${n} ${r}`)})})})}function Ke({text:t,whole:e}){return o("div",{class:"verbatim",dir:"ltr",children:e?o(x,{text:t}):o(N,{text:t,room:3e3,lines:30})})}function _t({fields:t,typed:e}){return o("dl",{children:t.map((n,r)=>o("div",{class:kt(n)?"row program":"row",children:[o("dt",{title:yt(n.name),children:o(N,{text:n.label||n.name,room:n.label?60:44,keepEnd:!n.label})}),o("dd",{children:[kt(n)?o(Ke,{text:n.value,whole:n.value===e}):o("span",{class:"value",children:e&&n.value===e?o(x,{text:e}):o(gr,{field:n})}),o(br,{from:n.from})]})]},r))})}function gr({field:t}){let e=b();if(t.value===""&&!t.size)return o("i",{class:"muted",children:e.text("card.empty")});if(!t.file)return o(N,{text:t.value});let n=t.size??0;return o(R,{children:[o(k,{name:"file"})," ",o(N,{text:t.value})," ",n>=0&&o("span",{class:"muted",children:e.size(n)})]})}function br({from:t}){let e=b();return t==="user"?null:t==="page"?o("span",{class:"source",children:e.text("card.fromPage")}):t==="model"?o("span",{class:"source info",children:e.text("card.fromModel")}):o("span",{class:"source warn",children:e.rich("card.fromSite",{site:o(x,{text:t})})})}function Tt({held:t,bare:e,children:n}){let r=b(),{method:s,operation:i,typed:a,unreadable:l}=t,d=p=>s==="WS"&&p!==a&&p===Array.from(a??"")[0],f=(t.fields??[]).map(p=>d(p.value)?{...p,boilerplate:!0}:p),u=f.length===0&&!a&&!l;return o(R,{children:[o("div",{children:[i&&o("p",{class:"operation",children:o(N,{text:i,room:120})}),o("p",{class:"destination",children:[o("span",{class:s==="DELETE"?"method bad":"method",children:o(x,{text:s})}),o(We,{url:t.url})]})]}),n,a&&!f.some(p=>!p.boilerplate&&p.value===a)&&o("section",{class:"values typed","aria-label":r.text("card.typed"),children:[o("p",{class:"muted",children:r.text("card.typed")}),o(Ke,{text:a,whole:!0})]}),f.length>0&&(s==="SAVE"?o(Cn,{fields:f}):o(Tn,{fields:f,typed:a})),u&&!e&&o("p",{class:"muted",children:r.text("card.noValues")}),l&&o("p",{class:"note warn",children:[o(k,{name:"warning"}),r.text("card.unreadable")]})]})}function Pn({others:t}){let e=b(),n=({typed:r,fields:s=[]})=>[r,...St(s,r).map(i=>i.value!==r&&`${i.label||i.name}: ${i.value}`)].filter(Boolean).slice(0,4).join(", ").slice(0,200);return o("section",{class:"values others",children:[o("p",{class:"waiting-count",children:e.text("card.waiting",{count:t.length})}),t.map((r,s)=>o("details",{children:[o("summary",{children:[o(k,{name:"right"}),o("span",{class:"other",children:[o("b",{children:o(x,{text:r.operation??`${r.method} ${I(r.url)}`})}),o("small",{class:"gist",children:o(x,{text:n(r)})})]})]}),o("div",{class:"facts",children:o(Tt,{held:r})})]},s))]})}var vr=new Map([["CALL","card.call"],["SAVE","card.save"],["TYPE","card.type"],["USE","card.use"],["WS","card.message"]]);function En({client:t,approval:e,as:n,picture:r,submit:s}){let i=b(),a=Be(),l=te(),{host:d,warning:f,waiting:u=[]}=e,p=!!f&&!e.repeatable,h=L=>l.run(()=>s(t.decide(e,L))),[c,m]=d?["card.block","card.allow"]:p?["card.withhold","card.resend"]:["card.refuse","card.approve"],w=(L,X,oe)=>o(ye,{class:"choice",busy:l.busy,onPress:()=>h(L),children:[o("b",{children:i.text(X)})," ",o("span",{children:i.text(oe)})]}),g=e.repeatable&&n==="approver",[y,v]=T(!!f&&!p),_=P(!1);M(()=>{_.current&&a.current?.querySelector(".choices")?.scrollIntoView({block:"nearest"})},[y]);function S(){_.current=!0,v(!y)}return o("section",{ref:a,class:f?"card approval repeat":"card approval",tabIndex:-1,"aria-labelledby":`title-${e.id}`,children:[o("header",{children:[o(k,{name:"shield"}),o("h2",{id:`title-${e.id}`,children:d?i.rich("card.host",{host:o(x,{text:d})}):i.text(vr.get(e.method)??"card.request")}),o(je,{client:t,expires:e.expires})]}),o("div",{class:"body",children:[o("div",{class:"facts",children:[f&&o("p",{class:"note bad",children:[o(k,{name:"warning"}),o("span",{children:[o("b",{children:i.text(p?"card.again":"card.doubt")}),o(x,{text:i.said(f,"next.check")})]})]}),o(Tt,{held:e,bare:!!d,children:o(wr,{approval:e})}),u.length>0&&o(Pn,{others:u})]}),o(kn,{})]}),n!=="agent"?o("footer",{children:[o(W,{error:l.error}),o("div",{class:"answers",children:[o(ye,{class:"btn refuse",busy:l.busy,onPress:()=>h("no"),children:i.text(c)}),o(ye,{class:p?"btn danger approve":"btn primary approve",busy:l.busy,onPress:()=>h("yes"),children:i.text(m)}),e.continues&&o(ye,{class:"btn rest",busy:l.busy,onPress:()=>h("action"),children:i.text("card.rest")})]},y),o("div",{class:"aside",children:[o("span",{class:"muted",children:i.text("card.default")}),!d&&!p&&o("button",{type:"button",class:"link","aria-expanded":y,onClick:S,children:i.text("card.others")})]}),y&&o("div",{class:"choices",children:[w("skip","card.skip","card.skipMeans"),g&&w("always-skip","card.alwaysSkip","card.alwaysSkipMeans"),g&&w("reads","card.reads","card.readsMeans")]})]}):o("footer",{class:"muted",children:i.text("card.notYours")}),r]})}function wr({approval:t}){let e=b(),n=(s,i)=>o("div",{children:[o("dt",{children:e.text(s)}),o("dd",{children:i})]}),r=t.account?o(N,{text:t.account,room:100}):e.text("card.noAccount");return o("dl",{class:"context",children:[t.control&&n("card.control",o(x,{text:t.control})),t.page&&n("card.page",o(We,{url:t.page})),!t.host&&t.method!=="SAVE"&&n("card.account",r),n("card.reason",o(x,{text:e.said(t.reason,t.host?"said.scope":"said.changes")}))]})}function _e({status:t,by:e,me:n}){let r=b(),s=e===n?r.text("by.you"):e==="the policy"?r.text("by.policy"):o(x,{text:e});return o(R,{children:r.rich(`by.${t}`,{name:s})})}function Ge({id:t,label:e,hint:n,value:r,box:s,onInput:i,onEnter:a}){function l(d){d.key!=="Enter"||d.shiftKey||d.isComposing||d.keyCode===229||(d.preventDefault(),d.isTrusted&&!d.repeat&&a())}return o("textarea",{ref:s,id:t,class:"field",rows:2,dir:"auto",enterkeyhint:"send","aria-label":e,placeholder:n,value:r,onInput:d=>i(d.currentTarget.value),onKeyDown:l})}function Rn({run:t,text:e}){return Ue(`answer ${t} ${e}`)}function Mn({client:t,question:e,submit:n}){let r=b(),s=Be(),i=te(),a=Rn(e),l=e.type==="takeover",d=r.text(l?"question.takeover":"question.title"),f=!l&&a.text.trim()==="";function u(){f||i.run(async()=>await n(t.answer(e,a.text.trim()))&&a.discard())}return o("section",{ref:s,class:"card question",tabIndex:-1,"aria-label":d,children:[o("header",{children:[o(k,{name:"question"}),o("h2",{children:d}),o(je,{client:t,expires:e.expires})]}),o("div",{class:"facts",children:[o("p",{class:"prose",children:o(N,{text:e.text,room:1e3})}),!l&&o(Ge,{label:r.text("question.answer"),value:a.text,onInput:a.write,onEnter:u}),o(W,{error:i.error}),o("div",{class:"aside",children:[o("span",{class:"muted",children:r.text(l?"question.yours":"question.caution")}),o("button",{type:"button",class:"btn primary","aria-disabled":f||i.busy,onClick:p=>p.isTrusted&&u(),children:r.text(l?"question.finished":"question.send")})]})]})]})}function Nn({question:t}){let e=b(),n=Rn(t).text.trim(),r=n!==""&&n!==t.answer;return!r&&t.status!=="expired"?null:o("div",{class:"note warn unanswered",role:"status",children:[o(k,{name:"question"}),o("div",{children:[o("b",{children:e.text(t.status==="expired"?"question.expired":"question.closed")}),o(N,{text:t.text}),r&&o("p",{class:"prose",children:e.rich("question.unsent",{text:o(x,{text:n})})})]})]})}function qn({client:t,run:e,past:n,as:r,me:s,picture:i,onAnswered:a}){let l=b(),[d,f]=T();async function u(m){try{return await m,f(void 0),!0}catch(w){if(!(w instanceof U&&w.status===409))throw w;return f(w),!1}finally{a()}}function p(){let m=e.approvals?.[0],w=e.questions?.[0];if(m){let g={client:t,approval:m,as:r,submit:u,picture:i?.(m)};return o(En,{...g},m.id+m.digest)}return w?o(Mn,{client:t,question:w,submit:u},w.id):n.sending&&Y(e)?o(xr,{...n.sending,me:s}):e.withdrawn?o(yr,{...e.withdrawn}):null}let h=[...n.questions,...e.questions??[]],c=n.questions.filter(m=>m===h.findLast(({text:w})=>w===m.text));return o(R,{children:[d&&o("p",{class:"note bad overruled",role:"alert",children:[o(k,{name:"warning"}),o("span",{children:[o("b",{children:l.text("card.overruled")}),o(x,{text:l.said(d.message,"card.overruledMeans")})]})]}),c.map(m=>o(Nn,{question:m},m.id)),p()]})}function xr({method:t,url:e,by:n,me:r}){let s=b();return o("p",{class:"note info sending",role:"status",children:[o("span",{class:"mark spinner"}),o("span",{children:[o("b",{children:o(_e,{status:"approved",by:n,me:r})}),s.rich("card.sending",{request:o(x,{text:`${t} ${I(e)}`})})]})]})}function yr({method:t,url:e,cause:n}){let r=b();return o("p",{class:"note warn withdrawn",role:"status",children:[o(k,{name:"warning"}),o("span",{children:[o("b",{children:r.rich("card.withdrawn",{request:o(x,{text:`${t} ${I(e)}`})})}),o(x,{text:r.said(n)})]})]})}function An({run:t}){let e=b();return o("div",{class:"offscreen",role:"status",children:t&&e.name("status",t.status)})}var _r=["confirmed","byHand","rejected","unknown","not_sent"];function kr({outcome:t,detail:e}){return e===Q["said.byHand"]?"byHand":t}function J(t,e){return t.commits?.filter(n=>!n.void&&kr(n)===e).length??0}function Vn(t){return t.status==="unknown"||J(t,"confirmed")+J(t,"byHand")+J(t,"unknown")>0}function Ln(t,e){let n=_r.filter(r=>J(t,r)>0).map(r=>e.text(`sent.${r}${J(t,r)===1?"One":"Many"}`,{count:J(t,r)}));if(t.status==="unknown"&&J(t,"unknown")===0)n.push(e.text("sent.untold"));else if(!Vn(t)&&J(t,"rejected")===0)return e.text("sent.nothing");return n.join(" ")}function On(t){switch(t.status){case"failed":return t.answer||J(t,"rejected")>0?void 0:"end.unfinished";case"misconfigured":return"end.misconfigured";case"denied":return"end.forbidden";case"needs_approval":return"end.unapproved";case"error":return"end.error";default:return}}function $n(t,e){return t.status==="unknown"?"next.check":Vn(t)?"next.rest":t.status==="error"&&!e||t.status==="misconfigured"?"next.cause":t.status==="needs_approval"?t.options?.draft?"next.draft":"next.attend":"next.edit"}function Hn({reason:t="",commits:e=[]}){return e.some(({method:n,url:r})=>["may or may not have happened","did not go through","was not sent"].some(s=>t.startsWith(`${n} ${r} ${s}`)))}var Sr=new Map([["running","info"],["waiting","warn"],["done","good"],["confirmed","good"],["needs_approval","quiet"],["denied","quiet"],["stopped","quiet"],["not_sent","quiet"]]);function Ye(t){return Sr.get(t)??"bad"}function Ct({status:t}){return o("span",{class:`badge dotted ${Ye(t)}`,children:b().name("status",t)})}function In({run:t,past:e,me:n,rules:r,download:s,interruption:i,children:a}){let l=b(),d={good:"check",quiet:"stop"},f=t.answer??"",u=typeof f=="string"?f:JSON.stringify(f,null,2),p=t.status==="done",h=t.warnings?.filter(c=>l.said(c));return o("section",{class:`card result ${Ye(t.status)}`,"aria-label":l.name("status",t.status),children:[o("header",{children:[o(k,{name:d[Ye(t.status)]??"warning"}),o("h2",{children:l.name("status",t.status)})]}),o("div",{class:"facts",children:[!p&&o("div",{children:[t.reason!==u&&o(Cr,{run:t,last:e.approvals.at(-1),me:n,interruption:i}),o("p",{class:"sent",children:Ln(t,l)})]}),u&&o("p",{class:typeof f=="string"?"prose":"prose code",children:[!p&&t.reason!==u&&o("small",{class:"muted said",children:l.text("result.said")}),o(x,{text:u})]}),o(Er,{run:t,past:e,me:n,download:s}),t.passed&&o(Rr,{passed:t.passed,rules:r}),h?.map(c=>o("p",{class:"note warn",children:[o(k,{name:"warning"}),o("span",{children:o(Pr,{text:c,rules:r})})]},c)),!p&&o("div",{class:"next",children:[o("p",{children:l.text($n(t,!!i))}),a]}),l.forUser&&o(Fe,{lines:Tr(t)})]})]})}function Tr({status:t,reason:e,warnings:n=[]}){return[["stopped","denied"].includes(t)?void 0:e,...n]}function Cr({run:t,last:e,me:n,interruption:r}){let s=b();if(t.status==="denied"&&e?.status==="refused"&&t.reason?.includes(` refused ${e.method} `)){let i=e.decided?.by??"";return o("p",{children:s.rich(i===n?"result.youRefused":"result.refused",{name:o(x,{text:i})})})}if(t.status==="needs_approval"&&e?.status==="expired")return o("p",{children:s.text("result.late")});if(s.forUser){let i=On(t);return i?o("p",{children:t.status==="error"&&r||s.text(i)}):null}return!t.reason||Hn(t)?null:o("p",{children:o(N,{text:s.said(t.reason),room:600})})}function Pr({text:t,rules:e}){let n=b(),[,r]=/^(.*); to undo that: browseragent rules remove \w+$/.exec(t)??[];return!r||!e?o(N,{text:n.said(t)}):o(R,{children:[o(N,{text:n.said(r)}),o(Un,{how:o(Dn,{to:e})})]})}function Dn({to:t}){return o("a",{class:"link",href:t,children:b().text("rules.title")})}function Un({how:t}){return o("small",{class:"forget",children:b().rich("result.forget",{command:t})})}function Er({run:t,past:e,me:n,download:r}){let s=b(),i=({method:p,url:h})=>`${p} ${I(h)}`,a=p=>p&&o("small",{class:"muted",children:p}),l=p=>p&&s.said(p)&&a(o(N,{text:s.said(p),room:160}));function d({approval:p,outcome:h,detail:c,digest:m}){if(p)return o(R,{children:[a(o(_e,{status:"approved",by:p.by,me:n})),h!=="confirmed"&&l(c)]});let{status:w,decided:g}=e.approvals.findLast(v=>v.digest===m)??{};return g&&(w==="refused"||w==="skipped")?a(o(_e,{status:w,by:g.by,me:n})):l(c)}let f=(p,h,c,m)=>o("li",{children:[o("span",{class:`badge ${p}`,children:h}),o("span",{children:[o(x,{text:c}),m]})]}),u=[...(t.commits??[]).map(p=>f(Ye(p.outcome),s.name("commit",p.outcome),i(p),d(p))),...(t.withheld??[]).map(p=>f("warn",s.text("result.withheld"),i(p),l(p.reason))),...(t.blocked??[]).map(p=>f("warn",s.text("result.blocked"),i(p),l(p.reason))),...(t.downloads??[]).map((p,h)=>f("quiet",s.text("result.saved"),p,r?.(h)))];return u.length===0?null:o("ul",{class:"ledger","aria-label":s.text("result.commits"),children:u})}function Rr({passed:t,rules:e}){let n=b();return o("details",{class:"unasked muted",open:t.some(({rule:r})=>r),children:[o("summary",{class:"unasked-count",children:n.text("result.passed",{count:t.reduce((r,{count:s})=>r+s,0)})}),t.map(({method:r,url:s,reason:i,rule:a,count:l})=>o("p",{class:"unasked-kind",children:[o(x,{text:`${r} ${I(s)}${l>1?` \xD7${l}`:""}`}),n.said(i)&&" \xB7 ",o(x,{text:n.said(i)}),a&&!n.forUser&&o(Un,{how:e?o(Dn,{to:e}):o("code",{children:["browseragent rules remove ",a]})})]},r+s+i))]})}function zn({steps:t,commits:e=[],working:n}){let r=b();return o("div",{role:"log","aria-label":r.text("steps"),children:o("ol",{class:"steps",children:[t.map((s,i)=>r.forUser?o(Nr,{step:s,commits:e.filter(a=>a.step===s.number&&!a.void)},i):o(qr,{step:s},i)),n&&o("li",{class:"muted","aria-hidden":"true",children:[o("span",{class:"mark spinner"}),o("div",{children:r.text("working")})]})]})})}function Wn({troubled:t}){return o("span",{class:t?"mark warn":"mark",children:o(k,{name:t?"cross":"check"})})}function Fn({step:{action:t,outcome:e}}){let n=b();return!e.navigated||t.kind==="open"?null:o("p",{class:"detail",children:n.rich("step.now",{url:o(x,{text:I(e.navigated)})})})}function Mr({outcome:t}){return t.status==="not_dispatched"||t.failed?"step.failed":t.downloads?.some(({error:e})=>e)?"step.noDownload":t.status==="unknown"?"step.unsure":void 0}function Nr({step:t,commits:e}){let n=b(),r=e.length===0?Mr(t):void 0;return o("li",{children:[o(Wn,{troubled:!!r||e.some(({outcome:s})=>s!=="confirmed")}),o("div",{children:[o("p",{children:jn(t,n)}),o(Fn,{step:t}),r&&o("p",{class:"detail",children:n.text(r)}),e.map(({id:s,method:i,url:a,outcome:l,detail:d=""})=>o("p",{class:l==="confirmed"?"detail good":"detail warn",children:[n.name("commit",l)," \xB7 ",o(x,{text:`${i} ${I(a)}`}),l==="not_sent"&&n.said(d)&&` \xB7 ${n.said(d)}`]},s))]})]})}function qr({step:t}){let e=b(),{status:n}=t.outcome,r=t.notices??[],s=l=>/^commit \S+ \S+: confirmed \(/.test(l),i=n==="not_dispatched"||n==="unknown"||r.some(l=>/^commit /.test(l)&&!s(l)),a=/^(page changed|no visible change|set|now at \S+|)(; |^)?((no longer )?shows ‹.*›)?$/.test(t.result);return o("li",{children:[o(Wn,{troubled:i}),o("div",{children:[o("p",{children:jn(t,e)}),a&&o(Fn,{step:t}),!a&&(i||!["ask","done"].includes(t.action.kind))&&o("p",{class:"detail",children:o(N,{text:e.said(t.result),room:160})}),r.map(l=>o("p",{class:s(l)?"detail good":"detail warn",children:o(Ar,{text:l})},l))]})]})}function Ar({text:t}){let e=b(),[,n,r,s,i]=/^commit (\S+) (\S+): (\w+) \((?:(.*)\)$)?/.exec(t)??[];if(!r||!s)return o(N,{text:e.said(t),room:160});let a=/^the user (refused|chose to skip) it$/.test(i??"");return o("span",{children:[e.name("commit",s)," \xB7 ",o(x,{text:`${n} ${I(r)}`}),i&&!a&&s==="not_sent"&&o(x,{text:` \xB7 ${e.said(i)}`})]})}function jn({action:t,target:e,did:n},r){let i=`step.${{check:t.on?"check":"uncheck",dialog:t.accept?"accept":"dismiss",tab:t.close?"closeTab":"tab"}[t.kind]??t.kind}`;if(!(i in Q&&(!Q[i].includes("{target}")||e?.name))&&!r.forUser)return o(x,{text:n});if(!(i in Q))return r.text("step.other");let l=d=>{let f=Array.from(d),u=f.length>80?`${f.slice(0,80).join("")}\u2026`:d;return o("b",{children:r.rich("quoted",{text:o(x,{text:u})})})};return r.rich(i,{target:e?.name?l(e.name):r.text("step.unnamed"),text:l(t.text??t.option?.join(", ")??t.file??t.key??t.question??t.tool??""),url:o("b",{children:o(x,{text:I(t.url??"")})})})}function Bn({stop:t}){let e=b(),n=te(),[r,s]=T(!1);async function i(){await t(),s(!0)}return o(R,{children:[o(W,{error:n.error}),o("button",{type:"button",class:"btn stop","aria-disabled":n.busy||r,onClick:a=>a.detail<2&&n.run(i),children:[o(k,{name:"stop"}),e.text(n.busy||r?"stopping":"stop")]})]})}function Kn({advice:t}){return o("p",{class:"note warn offline",role:"status",children:[o(k,{name:"warning"}),b().text("reconnecting")," ",t]})}async function Gn(t,e,n){let r=t.getReader(),s=new TextDecoder,i="",a="",l="",d=[];for(;;){let{done:f,value:u}=await r.read();if(f)return l;n();let p=(i+s.decode(u,{stream:!0})).split(/\r\n|\n|\r(?!$)/);i=p.pop()??"";for(let h of p){let[,c,m=""]=/^([^:]*)(?:: ?(.*))?$/s.exec(h)??[];h===""?(d.length>0&&e({id:a,data:d.join(`
`)}),[d,l]=[[],a]):c==="data"?d.push(m):c==="id"&&(a=m)}}}var Yn=45e3,Vr=5e3;async function Qn(t,e,n){let{signal:r,everyMs:s}=n,i=new URLSearchParams(s?{wait:"false"}:{}),a=!1;for(let l=0;!r.aborted;){let d=new AbortController,f=()=>d.abort(),u={signal:d.signal};r.addEventListener("abort",f,u);let p=setTimeout(f,Yn),h=()=>{clearTimeout(p),p=setTimeout(f,Yn)},c,m=!1,w=!1;try{let g=await t.request("GET",`${e}?${i}`,u);if(g.status===204||!g.body)return;[l,m]=[0,!0],a||n.onConnection(!0),a=!0;let y=await Gn(g.body,({id:v,data:_})=>{i.set("after",v),r.aborted||n.onEvent(JSON.parse(_))},h);y&&i.set("after",y),w=!0}catch(g){if(Xn(g))throw g;!m&&!(g instanceof z)&&(c=g)}finally{clearTimeout(p),f()}if(r.aborted)return;if(s&&w){await Pt(document.hidden?Vr:s,r);continue}a=!1,n.onConnection(!1,c),await Pt(Zn(l++,c),r)}}function Jn(t,e,n){let r=!1,s=!1;async function i(){s=!0;for(let a=0;r&&!e.aborted;){r=!1;try{await t(),a=0}catch(l){Xn(l)?n(l):(r=!0,await Pt(Zn(a++,l),e))}}s=!1}return()=>{r=!0,s||i()}}function Xn(t){return t instanceof U&&t.status<500&&![401,408,429].includes(t.status)}function Zn(t,e){let n=e instanceof U?e.retryAfterMs:0;return Math.max(n,Math.min(250*2**t,5e3)*(.75+Math.random()/2))}function Pt(t,e){return new Promise(n=>{let r=new AbortController,s=()=>{clearTimeout(i),r.abort(),n()},i=setTimeout(s,t);e.addEventListener("abort",s,{signal:r.signal}),addEventListener("online",s,{signal:r.signal}),document.addEventListener("visibilitychange",s,{signal:r.signal})})}function eo({method:t,url:e},n=""){return["TYPE","USE"].includes(t)?void 0:{method:t,url:e,by:n}}function Lr(t,{approval:e,commit:n,question:r,step:s}){if(n)return{...t,sending:eo(n,n.approval?.by)};if(r&&r.status!=="pending")return{...t,questions:[...t.questions,r]};if(s||e?.status==="pending")return{...t,sending:void 0};if(!e)return t;let a=e.status==="approved"&&["request","message"].includes(e.type)?eo(e,e.decided?.by):void 0;return{...t,approvals:[...t.approvals,e],sending:a}}var Et={run:null,steps:[],past:{approvals:[],questions:[]},live:!0,error:null};function to(t,e,n){let[r,s]=T({id:e,...Et}),i=P(()=>{});return ee(()=>{if(s({id:e,...Et}),!e)return;let a=new AbortController,{signal:l}=a,d=c=>{l.aborted||s(m=>({...m,...c(m)}))},f=c=>d(m=>m.run&&!Y(m.run)?{}:{run:c}),u=c=>d(()=>({error:c})),p=Jn(async()=>f(await t.run(e)),l,u);i.current=p,p();let h=new AbortController;return l.addEventListener("abort",()=>h.abort()),Qn(t,`/v1/runs/${encodeURIComponent(e)}/events`,{signal:h.signal,everyMs:n,onConnection:(c,m)=>d(()=>({live:c,obstacle:m})),onEvent(c){let{type:m,step:w,result:g}=c;d(y=>({past:Lr(y.past,c)})),w?d(y=>({steps:[...y.steps,w]})):m==="end"&&g?(f(g),h.abort()):p()}}).then(()=>d(()=>({live:!0})),u),()=>a.abort()},[t,e,n]),{...r.id===e?r:Et,refresh:()=>i.current()}}var de=setTimeout.bind(globalThis),no=requestAnimationFrame.bind(globalThis);var Or=5e3;function oo({options:{client:t,halt:e},run:n,onStopped:r,onHalted:s}){async function i(){let a=n?t.stop(n):Promise.reject();try{await(e?Promise.race([a,new Promise((l,d)=>de(d,Or))]):a)}catch(l){if(!e)throw l;e(),s()}r()}return o(Bn,{stop:i})}function ro({box:t,task:e,trouble:n,start:r}){let s=b(),i=te();function a(){let l=e.text.trim();l&&i.run(async()=>{await r(l),e.discard()})}return o(R,{children:[o(W,{error:n??i.error}),o("div",{class:"composer",children:[o(Ge,{box:t,label:s.text("task"),hint:s.text("taskHint"),value:e.text,onInput:e.write,onEnter:a}),o("button",{type:"button",class:"btn primary","aria-label":s.text("start"),"aria-disabled":!e.text.trim()||i.busy,onClick:l=>l.isTrusted&&a(),children:o(k,{name:"up"})})]})]})}var{apply:$r,get:Hr,getPrototypeOf:Rt,set:Ir}=Reflect,Dr=globalThis.HTMLFormElement?.prototype,io=globalThis.document,ao={get({node:t},e){let n=Hr(Rt(t),e,t);return typeof n=="function"?(...r)=>$r(n,t,r):n},set:({node:t},e,n)=>Ir(Rt(t),e,n,t)},Ur=new Proxy({node:io},ao),so;function V(t){return t===so||!t?t:t===io?Ur:Rt(t)===Dr?new Proxy({node:t},ao):(so=t,t)}var co=new WeakMap;function Qe(t){return V(t).localName.startsWith("browseragent-")}function lo(t,e,n=document){let r=V(n).elementFromPoint(t,e);return r&&Qe(r)?V(n).elementsFromPoint(t,e).find(s=>!Qe(s))??null:r}function ce(t){return V(t).shadowRoot??co.get(t)}function ue(t){let e=V(t).parentElement;if(!e)return V(V(t).parentNode)?.host??null;if(V(e).shadowRoot)return V(t).assignedSlot??e;let n=co.get(e)?.querySelectorAll("slot");return(n&&[...n].find(r=>r.assignedNodes().includes(t)))??e}function uo(t,e){for(let n=e;n;n=ue(n))if(n===t)return!0;return!1}function Mt(){let t=V(document).activeElement;for(let e=t;e;e=ce(e)?.activeElement??null)t=e;if(!(t&&Qe(t)))return t&&(t!==V(document).body||V(V(document).body).isContentEditable)?t:void 0}function po(t,e){let n=lo(t,e);for(;n;){let r=ce(n),s=r&&lo(t,e,r);if(!s||s===n||!uo(n,s))break;n=s}return n}var fo=320;function zr(t,e){let[n,r]=[e.width*e.scale,e.height*e.scale],s=Math.max(1,Math.min(e.scale,n/fo,r/fo));Object.assign(t.style,{zoom:String(1/Wr(t)),width:`${n/s}px`,height:`${r/s}px`,transform:"none"});let{left:i,top:a}=t.getBoundingClientRect();t.style.transform=`translate(${e.offsetLeft-i}px, ${e.offsetTop-a}px) scale(${s/e.scale})`}function Wr(t){let e=1;for(let n=ue(t);n;n=ue(n))e*=Number(getComputedStyle(n).zoom)||1;return e}function mo(t){let e=visualViewport;if(!e)return()=>{};let n=()=>zr(t,e),r=new AbortController;for(let i of[e,window])for(let a of["resize","scroll"])i.addEventListener(a,n,{signal:r.signal});let s=new ResizeObserver(()=>no(n));return s.observe(t,{box:"device-pixel-content-box"}),n(),()=>{r.abort(),s.disconnect()}}var{apply:Fr,construct:vl}=Reflect;var jr=EventTarget.prototype.addEventListener;function Je(t,e,n,r=!0){if(t)for(let s of e.split(" "))Fr(jr,t,[s,n,{capture:!0,passive:r}])}var Br="data-browseragent-private",Kr=`[${Br}]`;function Nt(t){let e=[];for(let n=t;n;n=ue(n))e.push(n);return e}var ke=class{constructor(e){this.content=e}content;#e;static isNeeded(){let e=document.documentElement;return e.inert||getComputedStyle(e).getPropertyValue("interactivity")==="inert"}begin(){this.#e||(this.#e=Object.assign(document.createElement("dialog"),{className:"escape"}),this.content.replaceWith(this.#e),this.#e.append(this.content)),this.#e.close(),this.#e.showModal()}end(){this.#e?.replaceWith(this.content),this.#e=void 0}};var ho=":modal, dialog[open][closedby=any i], [popover=''i]:popover-open, [popover=auto i]:popover-open",Gr="video, audio, canvas, iframe, img, embed, object, textarea, input, select",go=["inert","aria-hidden","hidden"],bo=200,vo=20,Xe=new Set,Se;function Yr(){try{Se?.popover.togglePopover(!1),Se?.popover.togglePopover(!0)}catch{}}var Ze=class{constructor(e){this.popover=e;this.#e=e.getRootNode().host,this.#r=this.#e.parentElement??document.documentElement,this.#o=new ke(e.parentElement??e),this.#n.observe(this.#e,{attributeFilter:go}),this.#t.observe(e),Je(window,"toggle fullscreenchange focusin",()=>de(()=>this.settle())),Je(e,"focusin",n=>{this.#a=n.target}),Je(e,"focusout",()=>de(()=>{this.#e.isConnected&&!e.matches(":focus-within")&&(this.#a=void 0)})),Se=this}popover;#e;#r;#o;#n=new MutationObserver(()=>this.#h());#t=new ResizeObserver(()=>this.settle());#a;#s={open:!1,running:!1};#l=[];#d=!1;#c=!1;#i=0;use(e){this.#s=e,this.#d?this.settle():this.#u()}release(){this.#n.disconnect(),this.#t.disconnect(),this.#o.end(),this.#s={open:!1,running:!1},Se=void 0}settle(){if(!(Se!==this||this.#c)){this.#c=!0;try{for(let s of go)this.#e.removeAttribute(s);let e=this.#s.running&&ke.isNeeded();e||this.#o.end();let n=this.#g(),r=n.length===this.#l.length&&n.every((s,i)=>s===this.#l[i]);if(this.#l=n,r&&this.#f()||[...n.toReversed(),this.#r].some(s=>this.#m(s)))return;this.#s.running&&document.fullscreenElement&&document.exitFullscreen().catch(()=>{}),e&&(this.#o.begin(),this.#m(this.#r))}finally{this.#c=!1}}}#h(){this.#i++===0&&de(()=>{let e=this.#i>vo;this.#i=0,e&&this.settle()},bo),this.#i<=vo&&this.settle()}#u(){this.settle(),this.#d=this.#s.open||this.#s.running,this.#d&&de(()=>this.#u(),bo)}#g(){let e=[po(...this.#p()),Mt()??null].flatMap(s=>Nt(s).reverse());for(let s of[...document.querySelectorAll(ho),...e])Xe.add(s);for(let s of Xe)(!s.isConnected||!s.matches(ho))&&Xe.delete(s);let{open:n,running:r}=this.#s;return[...Xe].filter(s=>Qr(s)&&(n||r||!s.matches(":fullscreen")))}#p(){let{x:e,y:n,width:r,height:s}=(this.popover.querySelector(".panel, .launcher")??this.popover).getBoundingClientRect();return[e+r/2,n+s/2]}#f(){let e=this.popover.getRootNode();return this.popover.matches(":popover-open")&&this.popover.contains(e.elementFromPoint(...this.#p()))}#m(e){let n=ce(e)??e;this.#e.parentNode!==n&&this.#b(n);for(let r of Nt(this.#e).slice(1))this.#n.observe(ce(r)??r,{childList:!0,attributeFilter:["inert"]});return Yr(),this.#f()}#b(e){if(e.moveBefore&&this.#e.isConnected){e.moveBefore(this.#e,null);return}let n=this.#e.isConnected?this.popover.querySelector(":focus"):this.#a,r=[...this.popover.querySelectorAll(".scroller")].map(s=>[s,s.scrollTop]);e.append(this.#e);for(let[s,i]of r)s.scrollTop=i;Mt()||n?.focus({preventScroll:!0})}};function Qr(t){return t instanceof HTMLElement&&!t.matches(Gr)}function wo({options:t,open:e,running:n,children:r}){let{language:s,direction:i}=b(),a=t.layout!=="fill",l=P(null),d=P(void 0);return M(()=>{if(!a||!l.current)return;let f=mo(l.current);return d.current=new Ze(l.current),()=>{f(),d.current?.release()}},[]),M(()=>d.current?.use({open:e,running:n}),[e,n]),o("div",{ref:l,class:a?"app floating":"app fill",lang:s,dir:i,"data-theme":t.theme,popover:a?"manual":void 0,children:r})}function Jr({code:t,ctrlKey:e,shiftKey:n,isTrusted:r,defaultPrevented:s}){return t==="Period"&&e&&n&&r&&!s}function xo({options:t,state:e}){let{client:n}=t,{run:r,open:s}=e,i=b(),{run:a,steps:l,past:d,live:f,obstacle:u,error:p,refresh:h}=to(n,r),c=Ue("task"),[m,w]=T(),g=t.layout!=="fill",y=s||!g,v=m?.id===r&&(!a||Y(a)),_=!v&&(a&&!p?Y(a):!!t.isOperating?.()||!!r&&f&&!p),S=vn(n,r,_),L=v?void 0:(a?.approvals?.[0]??a?.questions?.[0])?.id;M(()=>{(a||!r)&&queueMicrotask(()=>t.onRun?.(a))},[r,a?.status]),M(()=>{L&&!s&&queueMicrotask(()=>e.change({open:!0}))},[L]),M(()=>{p instanceof U&&p.status===404&&queueMicrotask(()=>e.change({run:null}))},[p]),M(()=>{u instanceof me&&e.checkUser()},[u]);let X=P(!1),oe=P(null),F=P(null),re=P(null),D=P(null);function G(){(oe.current??F.current??re.current)?.focus({preventScroll:!0})}function H(){X.current=!0,e.change({open:!e.open})}M(()=>{X.current&&G(),X.current=!1},[s]),M(()=>{if(!g)return;let q=Ce=>{Jr(Ce)&&(e.open?G:H)()};return addEventListener("keydown",q),()=>removeEventListener("keydown",q)},[]);function O(q){!g||q.key!=="Escape"||q.isComposing||(q.preventDefault(),s&&H())}let Te=!!D.current?.matches(":focus-within");M(()=>{Te&&!D.current?.matches(":focus-within")&&re.current?.focus({preventScroll:!0})},[_]);function $o(q){c.text.includes(q)||c.write(`${q}
${c.text}`.trim()),F.current?.focus({preventScroll:!0})}let st=P(!0);return M(()=>{let q=re.current;if(!q||!(st.current||L))return;let Ce=q.querySelector(".card");q.scrollTop=Ce?Ce.offsetTop-12:q.scrollHeight},[l.length,a?.status,L,y]),o(wo,{options:t,open:y,running:_,children:[o(An,{run:a}),y?o("section",{class:"panel","aria-label":i.text("title"),tabIndex:-1,onKeyDown:O,children:[o("header",{class:"bar",children:[o(xe,{}),o("h1",{children:i.text("title")}),a&&_&&o(Ct,{status:a.status}),g&&o("button",{type:"button",class:"btn bare","aria-label":i.text("minimise"),onClick:H,children:o(k,{name:"down"})})]}),t.header&&o(Xr,{element:t.header}),o("div",{ref:re,class:"thread scroller",tabIndex:-1,onScroll:({currentTarget:q})=>{st.current=q.scrollHeight-q.scrollTop-q.clientHeight<60},children:r?o("div",{class:"entries",children:[a&&o("p",{class:"request prose",children:o(N,{text:a.task})}),o(zn,{steps:l,commits:a?.commits,working:!!a&&_&&f&&!L&&!d.sending}),a&&!v&&o(qn,{client:n,run:a,past:d,as:"user",me:mt(a.owner),onAnswered:h}),a&&!Y(a)&&o(In,{run:a,past:d,me:mt(a.owner),interruption:t.interruption?.(),children:o("button",{type:"button",class:"btn again",onClick:()=>$o(a.task),children:i.text("again")})}),o(W,{error:p})]}):o("div",{class:"welcome",children:[o("h2",{children:i.text("welcome")}),o("p",{class:"muted",children:i.text("promise")})]})}),o("footer",{ref:D,class:"dock",children:[S.line,v&&o("p",{class:"note warn halted",role:"status",children:i.text("halted")}),!f&&!e.trouble&&(u?o(W,{error:u}):o(Kn,{})),_?o(R,{children:[o(W,{error:e.trouble}),o(oo,{options:t,run:r,onStopped:h,onHalted:()=>w({id:r})},r)]}):o(ro,{box:F,task:c,trouble:e.trouble,start:q=>(st.current=!0,e.start(q))})]})]}):o("button",{ref:oe,type:"button",class:"launcher",title:i.text("open"),"aria-expanded":!1,"aria-keyshortcuts":"Control+Shift+.",onKeyDown:O,onClick:H,children:[o(xe,{}),i.text("title"),a&&_&&o(Ct,{status:a.status})]}),S.frame]})}function Xr({element:t}){let e=P(null);return M(()=>e.current?.append(t),[t]),o("div",{ref:e,class:"slot"})}function yo(t,e){let n=new CSSStyleSheet;n.replaceSync($e+jt+hn+Ft+(e.layout==="fill"?"":un));let r=t instanceof ShadowRoot?t:document;r.adoptedStyleSheets=[...r.adoptedStyleSheets,n];let s=t.appendChild(document.createElement("div"));s.style.display="contents";for(let p of cn)s.addEventListener(p,h=>h.stopPropagation(),{passive:!0});let i=e.memory??fn,a=new fe(e.language,void 0,"user"),l,d=!0;function f(){if(!l||!d)return;let p=Ve(vt.Provider,{value:l.drafts},Ve(xo,{options:e,state:l}));pe(Ve(xt.Provider,{value:a},p),s)}let u=mn(i).then(p=>(l=new ze(e,i,p,f),f(),l.checkUser(),l));return{open:()=>{u.then(p=>p.change({open:!0}))},close:()=>{u.then(p=>p.change({open:!1}))},checkUser:()=>{l?.checkUser()},redraw:f,setTexts(p,h){a=new fe(p??e.language,h,"user"),f()},unmount(){d=!1,pe(null,s),s.remove(),r.adoptedStyleSheets=r.adoptedStyleSheets.filter(p=>p!==n)}}}var Zr={pairTitle:"Pair with browseragent",pairHelp:"Start the server, then run this in a terminal and enter the code that it prints.",code:"Pairing code",pair:"Pair",servers:"Servers",serversHelp:"Addresses on this computer, separated by spaces. The defaults are those of serve and mcp --extension.",save:"Save",unpair:"Unpair",settings:"Settings",tabs:"Tabs",granted:"{count} granted",noneGranted:"Grant the tabs that the assistant may read and operate. It cannot see the others.",noTabs:"Open a web page to grant it.",grantFirst:"Grant a tab first.",grant:"Grant",revoke:"Revoke",inUse:"In use",opened:"Opened by the assistant",borrowed:"A task that was started elsewhere is using your tabs.","ended.revoked":"You revoked a tab that the task was using. Grant it again to go on.","ended.released":"You took your tabs back.","ended.cancelled":"You cancelled Chrome's debugging bar, which revoked every tab. Grant them again to go on.","ended.moved":"You changed the servers during the task.","ended.unpaired":"You unpaired the extension during the task.",release:"Take back",connected:"Connected",disconnected:"Not connected",mcpOnly:"Connected to an MCP server. Give tasks in your MCP client, or start browseragent serve to give them here.",reload:"Reload the extension",pairAgain:"Pair again",address:"Give addresses on this computer, such as 127.0.0.1:7878.",codeRefused:"That code is wrong, used or expired. Run browseragent extension for a new one.",impostor:"The program at {server} is not the browseragent that this extension was paired with.",offline:"No server answers. Start browseragent serve, or check its address under Settings.",store:"The server cannot read its pairings. Run browseragent extension to see why.",unpaired:"The server at {server} no longer knows this extension.",version:"The versions differ: this extension is {ours}, and the server is {theirs}. Run browseragent extension, then reload it here."},es={pairTitle:"\u4E0E browseragent \u914D\u5BF9",pairHelp:"\u5148\u542F\u52A8\u670D\u52A1\u5668\uFF0C\u518D\u5728\u7EC8\u7AEF\u8FD0\u884C\u4EE5\u4E0B\u547D\u4EE4\uFF0C\u5E76\u8F93\u5165\u5B83\u663E\u793A\u7684\u914D\u5BF9\u7801\u3002",code:"\u914D\u5BF9\u7801",pair:"\u914D\u5BF9",servers:"\u670D\u52A1\u5668",serversHelp:"\u672C\u673A\u5730\u5740\uFF0C\u4EE5\u7A7A\u683C\u5206\u9694\u3002\u9ED8\u8BA4\u503C\u5206\u522B\u5BF9\u5E94 serve \u548C mcp --extension\u3002",save:"\u4FDD\u5B58",unpair:"\u53D6\u6D88\u914D\u5BF9",settings:"\u8BBE\u7F6E",tabs:"\u6807\u7B7E\u9875",granted:"\u5DF2\u6388\u6743 {count} \u4E2A",noneGranted:"\u8BF7\u6388\u6743\u52A9\u624B\u53EF\u4EE5\u8BFB\u53D6\u548C\u64CD\u4F5C\u7684\u6807\u7B7E\u9875\u3002\u5B83\u770B\u4E0D\u5230\u5176\u4ED6\u6807\u7B7E\u9875\u3002",noTabs:"\u8BF7\u5148\u6253\u5F00\u4E00\u4E2A\u7F51\u9875\uFF0C\u518D\u6388\u6743\u3002",grantFirst:"\u8BF7\u5148\u6388\u6743\u4E00\u4E2A\u6807\u7B7E\u9875\u3002",grant:"\u6388\u6743",revoke:"\u64A4\u9500",inUse:"\u4F7F\u7528\u4E2D",opened:"\u7531\u4EFB\u52A1\u6253\u5F00",borrowed:"\u5728\u522B\u5904\u542F\u52A8\u7684\u4EFB\u52A1\u6B63\u5728\u4F7F\u7528\u4F60\u7684\u6807\u7B7E\u9875\u3002","ended.revoked":"\u4F60\u64A4\u9500\u4E86\u4EFB\u52A1\u6B63\u5728\u4F7F\u7528\u7684\u6807\u7B7E\u9875\u3002\u5982\u9700\u7EE7\u7EED\uFF0C\u8BF7\u91CD\u65B0\u6388\u6743\u3002","ended.released":"\u4F60\u6536\u56DE\u4E86\u6807\u7B7E\u9875\u3002","ended.cancelled":"\u4F60\u53D6\u6D88\u4E86 Chrome \u7684\u8C03\u8BD5\u63D0\u793A\u680F\uFF0C\u6240\u6709\u6807\u7B7E\u9875\u7684\u6388\u6743\u5DF2\u968F\u4E4B\u64A4\u9500\u3002\u5982\u9700\u7EE7\u7EED\uFF0C\u8BF7\u91CD\u65B0\u6388\u6743\u3002","ended.moved":"\u4F60\u5728\u4EFB\u52A1\u8FDB\u884C\u4E2D\u66F4\u6539\u4E86\u670D\u52A1\u5668\u3002","ended.unpaired":"\u4F60\u5728\u4EFB\u52A1\u8FDB\u884C\u4E2D\u53D6\u6D88\u4E86\u914D\u5BF9\u3002",release:"\u6536\u56DE",connected:"\u5DF2\u8FDE\u63A5",disconnected:"\u672A\u8FDE\u63A5",mcpOnly:"\u5DF2\u8FDE\u63A5\u5230 MCP \u670D\u52A1\u5668\u3002\u8BF7\u5728 MCP \u5BA2\u6237\u7AEF\u4E2D\u4E0B\u8FBE\u4EFB\u52A1\uFF0C\u6216\u542F\u52A8 browseragent serve \u540E\u5728\u6B64\u4E0B\u8FBE\u3002",reload:"\u91CD\u65B0\u52A0\u8F7D\u6269\u5C55\u7A0B\u5E8F",pairAgain:"\u91CD\u65B0\u914D\u5BF9",address:"\u8BF7\u586B\u5199\u672C\u673A\u5730\u5740\uFF0C\u4F8B\u5982 127.0.0.1:7878\u3002",codeRefused:"\u914D\u5BF9\u7801\u9519\u8BEF\u3001\u5DF2\u4F7F\u7528\u6216\u5DF2\u8FC7\u671F\u3002\u8BF7\u8FD0\u884C browseragent extension \u83B7\u53D6\u65B0\u7684\u914D\u5BF9\u7801\u3002",impostor:"{server} \u4E0A\u7684\u7A0B\u5E8F\u4E0D\u662F\u4E0E\u6B64\u6269\u5C55\u7A0B\u5E8F\u914D\u5BF9\u7684 browseragent\u3002",offline:"\u6CA1\u6709\u670D\u52A1\u5668\u54CD\u5E94\u3002\u8BF7\u542F\u52A8 browseragent serve\uFF0C\u6216\u5728\u201C\u8BBE\u7F6E\u201D\u4E2D\u68C0\u67E5\u5176\u5730\u5740\u3002",store:"\u670D\u52A1\u5668\u65E0\u6CD5\u8BFB\u53D6\u914D\u5BF9\u4FE1\u606F\u3002\u8BF7\u8FD0\u884C browseragent extension \u67E5\u770B\u539F\u56E0\u3002",unpaired:"{server} \u4E0A\u7684\u670D\u52A1\u5668\u5DF2\u4E0D\u518D\u8BC6\u522B\u6B64\u6269\u5C55\u7A0B\u5E8F\u3002",version:"\u7248\u672C\u4E0D\u4E00\u81F4\uFF1A\u6B64\u6269\u5C55\u7A0B\u5E8F\u4E3A {ours}\uFF0C\u670D\u52A1\u5668\u4E3A {theirs}\u3002\u8BF7\u8FD0\u884C browseragent extension\uFF0C\u7136\u540E\u91CD\u65B0\u52A0\u8F7D\u6269\u5C55\u7A0B\u5E8F\u3002"},et=navigator.languages.find(t=>/^(en|zh)\b/.test(t))??"en";function E(t,e={}){return(et.startsWith("zh")?es:Zr)[t].replace(/\{(\w+)\}/g,(r,s)=>String(e[s]??""))}async function _o(){let t=(await chrome.storage.local.get("pairing")).pairing;return t?.version===1?t:void 0}async function B(t){return chrome.runtime.sendMessage(t)}function ko(t){let e=0,n=async()=>{let i=++e,[a,l,d]=await Promise.all([_o(),chrome.storage.session.get(["links","grants","working","interruption"]),chrome.tabs.query({})]),f=Object.entries(l.links??{}),{grants:u={},working:p=[],interruption:h}=l;i===e&&t({pairing:a,links:f,grants:u,working:p,tabs:d,interruption:h})},{tabs:r}=chrome;for(let i of[r.onUpdated,r.onRemoved,r.onActivated,r.onMoved])i.addListener(n);chrome.storage.onChanged.addListener(i=>{Object.keys(i).some(a=>a!=="traces")&&n()}),n();let s=()=>{B({type:"wake"}).catch(()=>{})};setInterval(s,2e3),s()}var ts="127.0.0.1:7878 127.0.0.1:7879",So=t=>t.split(/[\s,]+/).filter(Boolean);function To(t){return t.split(/(browseragent (?:extension|serve)\b)/).map((n,r)=>r%2?o("code",{class:"code",children:n},n):n)}function tt({problem:t,server:e="",version:n}){let r=chrome.runtime.getManifest().version_name??"?",s={server:e.replace("http://",""),ours:r,theirs:n??"?"};return o("div",{class:t==="offline"?"note warn trouble":"note bad trouble",role:"alert","data-problem":t,children:[o(k,{name:"warning"}),o("div",{children:[o("p",{children:To(E(t==="code"?"codeRefused":t,s))}),t==="version"&&o("button",{type:"button",class:"btn",onClick:()=>chrome.runtime.reload(),children:E("reload")}),t==="unpaired"&&o("button",{type:"button",class:"btn",onClick:()=>B({type:"unpair"}),children:E("pairAgain")})]})]})}function Co({value:t,onInput:e}){return o("label",{class:"labelled",children:[E("servers"),o("input",{class:"field code",name:"servers",spellcheck:!1,value:t,onInput:n=>e(n.currentTarget.value)}),o("small",{class:"muted",children:E("serversHelp")})]})}function Po(){let[t,e]=T(""),[n,r]=T(ts),[s,i]=T(),[a,l]=T(!1);async function d(f){f.preventDefault(),!a&&(l(!0),i(void 0),i(await B({type:"pair",code:t,servers:So(n)})??void 0),l(!1))}return o("form",{class:"pairing",onSubmit:d,children:[o(xe,{}),o("h1",{children:E("pairTitle")}),o("p",{class:"muted",children:E("pairHelp")}),o("p",{class:"code command",children:"browseragent extension"}),o("label",{class:"labelled",children:[E("code"),o("input",{class:"field code",name:"code",required:!0,autocomplete:"off",spellcheck:!1,placeholder:"XXXX-XXXX",value:t,onInput:f=>e(f.currentTarget.value)})]}),s&&o(tt,{...s}),o("button",{type:"submit",class:"btn primary","aria-disabled":a,children:E("pair")}),o("details",{children:[o("summary",{children:E("settings")}),o(Co,{value:n,onInput:r})]})]})}function Eo({links:t}){let e=t.filter(([,{problem:r}])=>r&&r!=="offline"),n=t.filter(([,{problem:r}])=>!r);return o(R,{children:[e.map(([r,{problem:s,version:i}])=>o(tt,{problem:s,server:r,version:i},r)),e.length+n.length===0&&o(tt,{problem:"offline"}),n.length>0&&!n.some(([,{token:r}])=>r)&&o("p",{class:"note info",children:o("span",{children:To(E("mcpOnly"))})})]})}function Ro({links:t,pairing:e}){let[n,r]=T(e?.servers.join(" ").replaceAll("http://","")??""),[s,i]=T();async function a(d){d.preventDefault(),i(await B({type:"servers",servers:So(n)})??void 0)}let l=t.some(([,{problem:d}])=>!d);return o("details",{class:"settings",children:[o("summary",{children:[E("settings"),o("span",{class:l?"badge dotted good":"badge dotted quiet",children:E(l?"connected":"disconnected")})]}),o("form",{onSubmit:a,children:[o(Co,{value:n,onInput:r}),s&&o(tt,{...s}),o("div",{class:"buttons",children:[o("button",{type:"submit",class:"btn",children:E("save")}),o("button",{type:"button",class:"btn bare",onClick:()=>B({type:"unpair"}),children:E("unpair")})]})]})]})}var Mo=`html,
body {
  height: 100%;
  margin: 0;
  color-scheme: light dark;
}
.app.unpaired {
  min-height: 100vh;
  background: var(--surface);
}
.pairing {
  display: grid;
  gap: 12px;
  max-width: 400px;
  margin: auto;
  padding: 48px 24px;
}
.pairing .logo {
  width: 40px;
  height: 40px;
}
.pairing h1 {
  font-size: 18px;
  font-weight: 650;
}
.pairing [name="code"] {
  font-size: 17px;
  letter-spacing: 2px;
  text-transform: uppercase;
}
.pairing summary {
  color: var(--muted);
  cursor: pointer;
}
.command {
  padding: 8px 12px;
  border-radius: 8px;
  background: var(--sunken);
  user-select: all;
}
.labelled {
  display: grid;
  gap: 4px;
  font-weight: 600;
}
.labelled small {
  font-size: 12px;
  font-weight: 400;
}
.note .code {
  font-weight: 600;
  white-space: nowrap;
}
.trouble .btn {
  margin-top: 8px;
}
.app .slot {
  max-height: 70%;
  border-bottom: 1px solid var(--line);
  background: var(--canvas);
}
.controls {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 4px;
  padding: 8px 14px;
}
.controls > .note {
  margin-block: 4px;
}
.controls .btn {
  min-height: 30px;
  padding: 2px 12px;
  font-size: 13px;
}
.controls summary {
  padding-block: 4px;
  font-weight: 600;
  cursor: pointer;
}
.controls summary .badge {
  float: inline-end;
}
.borrowed {
  align-items: center;
  justify-content: space-between;
}
.tabs > p {
  margin-bottom: 6px;
  font-size: 13px;
}
.tabs ul {
  max-height: 32vh;
  overflow-y: auto;
}
.tabs li {
  display: grid;
  grid-template-columns: minmax(0, 1fr) auto;
  gap: 10px;
  align-items: center;
  margin-bottom: 4px;
  padding: 5px 6px 5px 10px;
  border: 1px solid var(--line);
  border-radius: 8px;
  background: var(--surface);
  line-height: 1.35;
}
.tabs .taken {
  border-color: var(--info);
  background: var(--info-wash);
}
.tabs .name {
  overflow: hidden;
  text-overflow: ellipsis;
  white-space: nowrap;
}
.tabs [aria-current="true"] .name {
  font-weight: 650;
}
.tabs li .muted {
  font-size: 12px;
}
.settings form {
  display: grid;
  gap: 8px;
  padding-block: 4px;
}
.settings .buttons {
  display: flex;
  justify-content: space-between;
}
.pairing details[open] summary {
  margin-bottom: 10px;
}
`;var os=/^(localhost|.*\.localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\]|\[::ffff:7f[\da-f]{2}:[\da-f]+\])\.?$/;function No(t){let e=t&&URL.canParse(t)?new URL(t):void 0;return e?.protocol==="http:"||e?.protocol==="https:"?e:void 0}function rs(t,e){let n=No(t);return!!n&&os.test(n.hostname)&&e.some(r=>new URL(r).port===n.port)}function qo(t,e){return!!No(t)&&!rs(t,e)}function Ao({tabs:t,grants:e,working:n,pairing:r,folded:s}){let i=t.filter(({id:f=-1,url:u})=>qo(u,r?.servers??[])||n.includes(f)),a=i.filter(({id:f=-1})=>f in e).length,l=P(null),d=i.find(f=>f.active)?.id;return ee(()=>{l.current?.querySelector(`[data-tab="${d}"]`)?.scrollIntoView({block:"nearest"})},[d]),o("details",{class:"tabs",open:!s||a===0,children:[o("summary",{children:[E("tabs"),o("span",{class:a>0?"badge info":"badge quiet",children:E("granted",{count:a})})]}),a===0&&o("p",{class:"muted",children:E(i.length>0?"noneGranted":"noTabs")}),o("ul",{ref:l,children:i.map(({id:f=-1,url:u="",title:p="",active:h})=>{let c=n.includes(f),m=f in e||c,w=URL.canParse(u)?new URL(u).host:"",g=E(m?"revoke":"grant");return o("li",{"data-tab":f,class:m?"taken":void 0,"aria-current":h,children:[o("div",{children:[o("p",{class:"name",children:o(x,{text:p||w})}),o("p",{class:"muted",children:[w,c&&` \xB7 ${E(f in e?"inUse":"opened")}`]})]}),o("button",{type:"button",class:m?"btn revoke":"btn grant","aria-label":`${g}: ${p} (${w})`,onClick:()=>B({type:m?"revoke":"grant",tab:f}),children:g})]},f)})})]})}var Vo=new CSSStyleSheet;Vo.replaceSync($e+Mo);document.adoptedStyleSheets=[Vo];document.documentElement.lang=et;var ss=document.body.appendChild(document.createElement("div")),Lo=document.createElement("div"),K,ot=!1,nt=!1,qt=!1,ne,rt="";function is(){return o("div",{class:"controls",children:[o(Eo,{...K}),K.working.length>0&&!ot&&!nt&&o("div",{class:"note info borrowed",children:[o("p",{children:E("borrowed")}),o("button",{type:"button",class:"btn",onClick:()=>B({type:"release"}),children:E("release")})]}),o(Ao,{...K,folded:qt}),!ot&&o(Ro,{...K})]})}async function as(...t){let e=rt?await fetch(...t):void 0;if(!e||e.status===401)throw new Error("the extension is not connected");return e}function ls(t,e){let n=new Oe({server:t,token:()=>rt,fetch:as}),r=`panel ${t}`;return yo(document.body,{client:n,language:et,header:Lo,layout:"fill",memory:{load:async()=>e?(await chrome.storage.session.get(r))[r]:void 0,save:s=>{chrome.storage.session.set({[r]:s})}},halt:()=>{B({type:"release"})},interruption:()=>K.interruption?E(`ended.${K.interruption}`):void 0,async start(s){if(!rt)throw new le(()=>E(K.links.some(([,i])=>!i.problem)?"mcpOnly":"offline"));if(Object.keys(K.grants).length===0)throw new le(()=>E("grantFirst"));nt=!0;try{return(await n.start({task:s})).run}catch(i){throw nt=!1,i}},onRun(s){nt=!1,qt=s!==null,ot=s!==null&&Y(s),Oo()}})}function Oo(){let t=K.links.find(([,r])=>r.token);rt=t?.[1].token??"";let e=K.pairing?.servers??[],n=t?.[0]??e.find(r=>r===ne?.server)??e[0];(n!==ne?.server||t&&!ne?.served)&&(ne?.panel.unmount(),ot=qt=!1,ne=n?{server:n,served:!!t,panel:ls(n,!!t)}:void 0),ne?.panel.redraw(),pe(ne?null:o("div",{class:"app unpaired",children:o(Po,{})}),ss),pe(ne?o(is,{}):null,Lo)}ko(t=>{K=t,Oo()});})();
