# Run as a script: writes OUTPUT, which defines resources() from the FILES under ROOT.

set(entries "")
foreach(file IN LISTS FILES)
  file(READ ${ROOT}/${file} content)
  string(APPEND entries "      {\"${file}\", R\"orchestrate(${content})orchestrate\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"support/resources.hpp\"

const std::map<std::string_view, std::string_view>& orchestrate::resources() {
  static const std::map<std::string_view, std::string_view> files = {
${entries}  };
  return files;
}
")
