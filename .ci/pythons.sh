# Sourced by the other scripts here.

# Prints the path of a Python. Usage: find_python 3.10
find_python() {
  "python$1" -c 'import sys; print(sys.executable)' 2>/dev/null ||
    echo "$(pyenv prefix "$1")/bin/python"
}
