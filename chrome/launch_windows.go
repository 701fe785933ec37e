package chrome

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

// prepare names the pipes' handles on the command line, since Windows has no numbered descriptors to inherit.
func prepare(cmd *exec.Cmd, in, out *os.File) {
	cmd.Args = append(cmd.Args, fmt.Sprintf("--remote-debugging-io-pipes=%d,%d", in.Fd(), out.Fd()))
	cmd.SysProcAttr = &syscall.SysProcAttr{
		AdditionalInheritedHandles: []syscall.Handle{syscall.Handle(in.Fd()), syscall.Handle(out.Fd())},
		CreationFlags:              syscall.CREATE_NEW_PROCESS_GROUP,
	}
}

// killFamily ends the main process, whose job object takes the others with it.
func killFamily(process *os.Process) { _ = process.Kill() }
