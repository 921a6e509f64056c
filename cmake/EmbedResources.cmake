# Run as a script: writes the C++ source OUTPUT. It defines FUNCTION, which HEADER declares, to return the text of
# each of the FILES under ROOT.

set(entries "")
foreach(file IN LISTS FILES)
  file(READ ${ROOT}/${file} content)
  string(APPEND entries "      {\"${file}\", R\"orchestrate(${content})orchestrate\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"${HEADER}\"

const std::map<std::string_view, std::string_view>& orchestrate::${FUNCTION}() {
  static const std::map<std::string_view, std::string_view> files = {
${entries}  };
  return files;
}
")
