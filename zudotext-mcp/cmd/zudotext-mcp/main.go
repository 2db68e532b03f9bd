// Command zudotext-mcp serves an encrypted notes workspace over the Model Context Protocol.
package main

import (
	"github.com/zipnativemcpand/mcp-servers/mcpkit"
	"github.com/zipnativemcpand/mcp-servers/mcpkit/logging"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/adapters/heap"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/adapters/mcptools"
	"github.com/zipnativemcpand/mcp-servers/zudotext-mcp/internal/domain/code"
)

const version = "0.2.0"

func main() {
	heap.Pace(16 << 20)
	mcpkit.Main(mcpkit.Program{
		Name:             "zudotext-mcp",
		Version:          version,
		Title:            "Encrypted notes",
		Description:      "Search, read and edit encrypted Markdown notes, with full history and one-step undo.",
		WebsiteURL:       "https://github.com/zipnativemcpand/mcp-servers",
		APIVersion:       "2",
		VariablePrefix:   "ZUDOTEXT_MCP",
		Instructions:     mcptools.Instructions,
		Variables:        variables(),
		Errors:           code.Docs(),
		InternalCode:     code.Internal,
		LogLevelVariable: logLevelVariable,
		HostSettings:     hostSettings,
		Setup: func(log *logging.Logger) (mcpkit.Service, error) {
			wired, err := wire(log)
			if err != nil {
				return mcpkit.Service{}, err
			}
			return mcpkit.Service{Tools: mcptools.All(wired.client), Close: wired.close}, nil
		},
		Commands: []mcpkit.Command{
			{Name: "doctor", Help: "Check the password, workspace, server, token and model, and say how to mend each.", Args: &doctorCommand{}},
			{Name: "cat", Help: "Print a note.", Args: &catCommand{}},
			{Name: "log", Help: "List the changes and checkpoints, newest first.", Args: &logCommand{}},
			{Name: "diff", Help: "Show what has changed in the notes.", Args: &diffCommand{}},
			{Name: "import", Help: "Add a folder of Markdown, such as an Obsidian vault.", Args: &importCommand{}},
			{Name: "export", Help: "Write every note and asset as a plain file.", Args: &exportCommand{}},
			{Name: "mirror", Help: "Keep a folder of plain files in step with the workspace, both ways.", Args: &mirrorCommand{}},
			{Name: "asset", Help: "Remove assets, and restore removed or replaced ones.", Args: &assetCommand{}},
			{Name: "verify", Help: "Decrypt every version and asset, and name what is damaged.", Args: &verifyCommand{}},
			{Name: "backup", Help: "Copy an embedded workspace, still encrypted, while it is in use.", Args: &backupCommand{}},
			{Name: "passwd", Help: "Change the workspace's password.", Args: &passwdCommand{}},
			{Name: "compact", Help: "Drop the versions and assets that were superseded before a date.", Args: &compactCommand{}},
		},
	})
}
