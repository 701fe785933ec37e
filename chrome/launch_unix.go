//go:build unix

package chrome

import (
	"os"
	"os/exec"
	"syscall"
)

// prepare hands Chrome its pipes as descriptors 3 and 4, and gives it a process group: Ctrl-C then reaches only us,
// and one signal ends a wrapper script together with the browser behind it.
func prepare(cmd *exec.Cmd, in, out *os.File) {
	cmd.ExtraFiles = []*os.File{in, out}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	dieWithParent(cmd.SysProcAttr)
}

func killFamily(process *os.Process) {
	_ = syscall.Kill(-process.Pid, syscall.SIGKILL) // fails only if they have all gone
}
