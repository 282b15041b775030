appId: org.kaftap.app
productName: Kaftap
copyright: The Kaftap authors. Apache License 2.0.
artifactName: kaftap-${version}-${os}-${arch}.${ext}
directories:
  output: release
icon: main/desktop/icon.png
files:
  - dist/**
  - "!dist/{cli.js,commands.cjs,code-cache}"
  - LICENSE
  - NOTICE
  - "!**/node_modules/**/*.{map,ts,mts,cts}"
  - "!**/node_modules/{@types,undici-types}/**"
electronLanguages: [en-US, en]
asar: true
npmRebuild: false
publish: null
electronFuses:
  runAsNode: false
  enableNodeOptionsEnvironmentVariable: false
  enableNodeCliInspectArguments: false
  enableEmbeddedAsarIntegrityValidation: true
  onlyLoadAppFromAsar: true
  grantFileProtocolExtraPrivileges: false
  # The fuses change the binary, and Apple silicon runs none whose signature is stale.
  resetAdHocDarwinSignature: true
fileAssociations:
  - ext: kaftap
    name: Kaftap capture
    description: Kaftap capture
    mimeType: application/x-kaftap
linux:
  target: [tar.gz, AppImage, deb]
  category: Development
  maintainer: The Kaftap project
  syncDesktopName: true
mac:
  target:
    - target: dmg
      arch: [arm64, x64]
  category: public.app-category.developer-tools
win:
  target: nsis
nsis:
  oneClick: false
  # electron-builder registers file associations only in an install for all users.
  perMachine: true
