package keymap

// The actions. The table below says what each does.
const (
	Search          Action = "search"
	NextMatch       Action = "next-match"
	PreviousMatch   Action = "previous-match"
	Fix             Action = "fix"
	ChooseFix       Action = "choose-fix"
	Ignore          Action = "ignore"
	NextFinding     Action = "next-finding"
	PreviousFinding Action = "previous-finding"
	Findings        Action = "findings"
	Undo            Action = "undo"
	Redo            Action = "redo"
	Save            Action = "save"
	Export          Action = "export"
	Copy            Action = "copy"
	Layer           Action = "layer"
	Resources       Action = "resources"
	View            Action = "view"
	Docs            Action = "docs"
	Readme          Action = "readme"
	FileChanges     Action = "file-changes"
	FileText        Action = "file-text"
	EditFile        Action = "edit-file"
	Review          Action = "review"
	Palette         Action = "palette"
	Releases        Action = "releases"
	Compare         Action = "compare"
	Upgrade         Action = "upgrade"
	Live            Action = "live"
	History         Action = "history"
	Outdated        Action = "outdated"
	Mask            Action = "mask"
	Focus           Action = "focus"
	Zoom            Action = "zoom"
	Mouse           Action = "mouse"
	Back            Action = "back"
	Help            Action = "help"
	Suspend         Action = "suspend"
	Quit            Action = "quit"

	Up              Action = "up"
	Down            Action = "down"
	Left            Action = "left"
	Right           Action = "right"
	Top             Action = "top"
	Bottom          Action = "bottom"
	HalfUp          Action = "half-up"
	HalfDown        Action = "half-down"
	PageUp          Action = "page-up"
	PageDown        Action = "page-down"
	NextSibling     Action = "next-sibling"
	PreviousSibling Action = "previous-sibling"

	Edit        Action = "edit"
	Open        Action = "open"
	Toggle      Action = "toggle"
	External    Action = "external"
	Add         Action = "add"
	AddBeside   Action = "add-beside"
	Paste       Action = "paste"
	Example     Action = "example"
	SwitchOn    Action = "switch-on"
	CopyTree    Action = "copy-tree"
	Cut         Action = "cut"
	Put         Action = "put"
	MoveToLayer Action = "move-to-layer"
	Comment     Action = "comment"
	Rename      Action = "rename"
	Drop        Action = "drop"
	Remove      Action = "remove"
	MoveUp      Action = "move-up"
	MoveDown    Action = "move-down"
	Changed     Action = "changed"
	NextUse     Action = "next-use"
	PreviousUse Action = "previous-use"
	UnfoldAll   Action = "unfold-all"
	FoldAll     Action = "fold-all"

	Source   Action = "source"
	Template Action = "template"
	Read     Action = "read"
	Reachers Action = "reaching-keys"
	Revert   Action = "revert"

	Promote          Action = "promote"
	MoveToBase       Action = "move-to-base"
	CompareManifests Action = "compare-manifests"

	Accept Action = "accept"
	Skip   Action = "skip"

	Confirm        Action = "confirm"
	Finish         Action = "finish"
	Cancel         Action = "cancel"
	Clear          Action = "clear"
	Complete       Action = "complete"
	NextChoice     Action = "next-choice"
	PreviousChoice Action = "previous-choice"
	CycleType      Action = "cycle-type"
	Expand         Action = "expand"

	ExportWrite Action = "export-write"
	ExportScope Action = "export-scope"
	ExportShell Action = "export-shell"
)

var defaults = []Binding{
	{Search, Anywhere, []string{"/"}, "search", "Search the focused pane: paths, values, comments and documentation, or the manifests"},
	{NextMatch, Anywhere, []string{"n"}, "next", "Go to the next match"},
	{PreviousMatch, Anywhere, []string{"N"}, "previous", "Go to the previous match"},
	{Fix, Anywhere, []string{"f"}, "fix", "Apply the fix offered for the finding at the cursor"},
	{ChooseFix, Anywhere, []string{"F"}, "fixes", "Choose among the fixes for that finding"},
	{Ignore, Anywhere, []string{"H"}, "ignore", "Ignore that finding, with a comment on its line"},
	{NextFinding, Anywhere, []string{"]"}, "next finding", "Go to the next finding"},
	{PreviousFinding, Anywhere, []string{"["}, "previous finding", "Go to the previous finding"},
	{Findings, Anywhere, []string{"!"}, "findings", "List the findings"},
	{Undo, Anywhere, []string{"u"}, "undo", "Undo"},
	{Redo, Anywhere, []string{"ctrl+r"}, "redo", "Redo"},
	{Save, Anywhere, []string{"ctrl+s"}, "save", "Save"},
	{Export, Anywhere, []string{"x"}, "export", "Export the values"},
	{Copy, Anywhere, []string{"y"}, "copy", "Copy the value, path or --set flag at the cursor; in the preview, the manifest"},
	{Layer, Anywhere, []string{"L"}, "layer", "Choose the layer that gets every edit"},
	{Resources, Anywhere, []string{"o"}, "resources", "List the resources and jump to one"},
	{View, Anywhere, []string{"v"}, "view", "Cycle the preview: manifests, then changes against the cluster, since the last save, since HEAD, against the defaults and from Helm 3 to 4"},
	{Docs, Anywhere, []string{"i"}, "docs", "Show the documentation, examples and fields of the key at the cursor, or the manifests again"},
	{Readme, Anywhere, []string{"R"}, "README", "Show the chart's README"},
	{FileChanges, Anywhere, []string{"V"}, "file diff", "Show the unsaved changes to the values files"},
	{FileText, Anywhere, []string{"T"}, "file", "Show the file that sets the key at the cursor, as text with its findings"},
	{EditFile, Anywhere, []string{"ctrl+e"}, "file in $EDITOR", "Open that whole file in $VISUAL or $EDITOR, at the key's line"},
	{Review, Anywhere, []string{"W"}, "review", "Review what a save would change: the files, each release's manifests, and the findings"},
	{Releases, Anywhere, []string{"b"}, "releases", "List the releases of the repository or the cluster, and open another"},
	{Compare, Anywhere, []string{"C"}, "compare", "Compare the release's environments, or show its values again"},
	{Live, Anywhere, []string{"ctrl+l"}, "cluster", "Ask the release's cluster about each edit and compare with what is deployed, or read the cluster again"},
	{History, Anywhere, []string{"@"}, "history", "Compare with a revision that the cluster stores"},
	{Upgrade, Anywhere, []string{"U"}, "upgrade", "Take this environment to another version of the chart, with its values; at the base of the comparison, all of them"},
	{Outdated, Anywhere, []string{"ctrl+g"}, "latest", "Show in the list of releases which charts have newer versions, and what each would take"},
	{Mask, Anywhere, []string{"S"}, "secrets", "Hide or show Secret data and password-like values"},
	{Focus, Anywhere, []string{"tab", "shift+tab"}, "pane", "Focus the other pane"},
	{Zoom, Anywhere, []string{"z"}, "zoom", "Show only the focused pane, or both again"},
	{Mouse, Anywhere, []string{"M"}, "mouse", "Turn the mouse on or off; while it is on, the terminal cannot select text"},
	{Back, Anywhere, []string{"esc"}, "back", "Close a dialog, or clear the search, filter or zoom"},
	{Palette, Anywhere, []string{":"}, "actions", "Find an action by its name or description, and run it"},
	{Help, Anywhere, []string{"?"}, "help", "Show these keys"},
	{Suspend, Anywhere, []string{"ctrl+z"}, "suspend", "Suspend to the shell"},
	{Quit, Anywhere, []string{"q", "ctrl+c"}, "quit", "Quit, asking if edits are unsaved"},

	{Up, Moving, []string{"k", "up"}, "up", "Move up"},
	{Down, Moving, []string{"j", "down"}, "down", "Move down"},
	{Left, Moving, []string{"h", "left"}, "left", "Fold, then climb to the parent; in the preview, scroll left"},
	{Right, Moving, []string{"l", "right"}, "right", "Unfold, then descend; in the preview, scroll right"},
	{Top, Moving, []string{"g", "home"}, "top", "Go to the top"},
	{Bottom, Moving, []string{"G", "end"}, "bottom", "Go to the bottom"},
	{HalfUp, Moving, []string{"ctrl+u"}, "half up", "Move up half a page"},
	{HalfDown, Moving, []string{"ctrl+d"}, "half down", "Move down half a page"},
	{PageUp, Moving, []string{"pgup", "ctrl+b"}, "page up", "Move up a page"},
	{PageDown, Moving, []string{"pgdown", "ctrl+f"}, "page down", "Move down a page"},
	{NextSibling, Moving, []string{"J"}, "next sibling", "Go to the next sibling, or the next resource"},
	{PreviousSibling, Moving, []string{"K"}, "previous sibling", "Go to the previous sibling, or the previous resource"},

	{Edit, Tree, []string{"e"}, "edit", "Edit the value; a map or list is edited as your own YAML, beside its defaults"},
	{Open, Tree, []string{"enter"}, "open", "Fold or unfold a map or list; edit any other value"},
	{Toggle, Tree, []string{"space"}, "toggle", "Flip a boolean, step through an enum, or fold"},
	{External, Tree, []string{"E"}, "$EDITOR", "Edit the value in $VISUAL or $EDITOR"},
	{Add, Tree, []string{"a"}, "add", "Add under the map or list at the cursor, or beside any other value"},
	{AddBeside, Tree, []string{"A"}, "add beside", "Add beside the key or item at the cursor"},
	{Paste, Tree, []string{"p"}, "paste", "Paste or type a YAML or JSON snippet at the cursor"},
	{Example, Tree, []string{"I"}, "example", "Insert the chart's commented-out example as values"},
	{SwitchOn, Tree, []string{"O"}, "switch on", "Switch on the feature that the key belongs to"},
	{CopyTree, Tree, []string{"Y"}, "copy key", "Copy the key with all below it, comments and anchors included"},
	{Cut, Tree, []string{"X"}, "cut", "Cut the key with all below it"},
	{Put, Tree, []string{"P"}, "put", "Put the copied or cut key at the cursor"},
	{MoveToLayer, Tree, []string{"m"}, "move", "Move the key to another layer"},
	{Comment, Tree, []string{"#"}, "comment", "Add or change your comment beside the key"},
	{Rename, Tree, []string{"r"}, "rename", "Rename the key, or move it to a path"},
	{Drop, Tree, []string{"d"}, "reset", "Drop the override, or remove the list item"},
	{Remove, Tree, []string{"D"}, "remove", "Remove the chart's default by writing null"},
	{MoveUp, Tree, []string{"<"}, "move up", "Move the list item up"},
	{MoveDown, Tree, []string{">"}, "move down", "Move the list item down"},
	{Changed, Tree, []string{"c"}, "changed", "Show only what you set, or everything again"},
	{NextUse, Tree, []string{"."}, "next line", "Show the next manifest line that the value feeds"},
	{PreviousUse, Tree, []string{","}, "previous line", "Show the previous manifest line that the value feeds"},
	{UnfoldAll, Tree, []string{"+", "="}, "unfold all", "Unfold everything below the cursor"},
	{FoldAll, Tree, []string{"-"}, "fold all", "Fold the whole tree"},

	{Source, Preview, []string{"enter"}, "value", "Jump to the value behind the line"},
	{Template, Preview, []string{"t"}, "template", "Show the template that printed the line"},
	{Read, Preview, []string{"r"}, "read", "Show the line's value in full, without quotes; a Secret's data is decoded"},
	{Reachers, Preview, []string{"w"}, "which keys", "List the keys that can change this resource, set or not"},
	{Revert, Preview, []string{"d"}, "revert", "Among the changes to the files, revert the one at the cursor"},

	{Promote, Compared, []string{"p"}, "promote", "Give the value at the cursor, or the chart's version with its moves, to another environment"},
	{MoveToBase, Compared, []string{"B"}, "to base", "Move a value that every environment repeats into their base"},
	{CompareManifests, Compared, []string{"m"}, "manifests", "Show how this environment's manifests differ from another's"},

	{Accept, Upgrading, []string{"enter", "a"}, "accept", "Make the change at the cursor, or read the note"},
	{Skip, Upgrading, []string{"s"}, "skip", "Leave the key as it is"},

	{Confirm, Field, []string{"enter"}, "confirm", "Confirm; in text of several lines, start a new line"},
	{Finish, Field, []string{"ctrl+d"}, "done", "Confirm text of several lines"},
	{Cancel, Field, []string{"esc", "ctrl+c"}, "cancel", "Cancel"},
	{Clear, Field, []string{"ctrl+u"}, "clear", "Clear the field"},
	{Complete, Field, []string{"tab"}, "complete", "Take a suggestion, and go on to its value or inside it"},
	{NextChoice, Field, []string{"down", "ctrl+n"}, "next", "Go to the next suggestion or match"},
	{PreviousChoice, Field, []string{"up", "ctrl+p"}, "previous", "Go to the previous suggestion or match"},
	{CycleType, Field, []string{"ctrl+t"}, "type", "Switch how the text is read: a value as a string or as YAML, a name as one key or as a path"},
	{Expand, Field, []string{"ctrl+o"}, "more lines", "Continue on several lines, and from there in $VISUAL or $EDITOR"},

	{ExportWrite, Dialog, []string{"w"}, "write", "Write the export to a file"},
	{ExportScope, Dialog, []string{"m"}, "scope", "Cycle between your values, the minimal ones and those merged with the defaults"},
	{ExportShell, Dialog, []string{"s"}, "shell", "Cycle the shell that --set flags are quoted for"},
}
