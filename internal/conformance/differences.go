package conformance

// Difference names a way in which a surface falls short of the launched browser. docs/surfaces.md describes each.
type Difference string

// The differences.
const (
	StrictPolicies Difference = "strict-policies" // read_only and strict_scope refuse to start
	Resends        Difference = "resends"         // the browser may repeat a commit whose connection drops
	Redirects      Difference = "redirects"       // a redirect is followed without a question
	Workers        Difference = "workers"         // a worker's requests do not meet the gate
	Frames         Difference = "frames"          // frames are named, and neither read nor operated
	Tabs           Difference = "tabs"            // what would open a tab opens in the same one
	Origins        Difference = "origins"         // a run keeps to the origin that it began on
	Synthetic      Difference = "synthetic-input" // events are not trusted, and set no :hover
	Screenshots    Difference = "screenshots"     // none are taken
	Downloads      Difference = "downloads"       // files go to the user, and the run cannot read them
	Dialogs        Difference = "dialogs"         // a confirm() is first declined, and the action repeated to accept it
	Secrets        Difference = "secrets"         // none is typed
	VerifyScripts  Difference = "verify-scripts"  // a rule's verify page is read without running its scripts
	EarlierTimers  Difference = "earlier-timers"  // a write by a timer from before the run may be asked about
)

// declared lists the surfaces that have each difference.
var declared = map[Difference][]Name{
	StrictPolicies: {ScriptTag, Extension},
	Resends:        {ScriptTag, Extension},
	Redirects:      {ScriptTag},
	Workers:        {ScriptTag},
	Frames:         {ScriptTag},
	Tabs:           {ScriptTag},
	Origins:        {ScriptTag},
	Synthetic:      {ScriptTag},
	Screenshots:    {ScriptTag},
	Downloads:      {ScriptTag, Extension},
	Dialogs:        {ScriptTag},
	Secrets:        {ScriptTag},
	EarlierTimers:  {Extension},
	VerifyScripts:  {ScriptTag},
}
