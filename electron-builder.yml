appId: org.kaftap.app
productName: Kaftap
directories:
  output: release
files:
  - dist/**
  - LICENSE
  - NOTICE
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
    mimeType: application/x-kaftap
linux:
  target: [AppImage, deb, tar.gz]
  category: Development
  maintainer: The Kaftap project
mac:
  target: dmg
  category: public.app-category.developer-tools
win:
  target: nsis
