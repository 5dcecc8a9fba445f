; NSIS's recipe. It installs for one user, so it needs no administrator. VERSION and OUTPUT come from the command line.
Unicode true
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID lzma
SetCompressorDictSize 64

!include MUI2.nsh
!include x64.nsh

!define WINDOW "$INSTDIR\neurowire-window.exe"
!define KIND "Software\Classes\Neurowire.Project"
!define LISTING "Software\Microsoft\Windows\CurrentVersion\Uninstall\Neurowire"

Name Neurowire
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\Neurowire"

!define MUI_ICON "..\build\neurowire.ico"
!define MUI_UNICON "..\build\neurowire.ico"
!define MUI_FINISHPAGE_RUN "${WINDOW}"
!define MUI_FINISHPAGE_RUN_TEXT "Open Neurowire"
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; A program that is running cannot be deleted. Taking its libraries away would crash it, and lose unsaved work.
!macro DeleteProgram name
    ${Do}
        Delete "$INSTDIR\${name}"
        ${IfNot} ${FileExists} "$INSTDIR\${name}"
            ${Break}
        ${EndIf}
        MessageBox MB_RETRYCANCEL "Neurowire is running. Save your work, close it, and press Retry." /SD IDCANCEL IDRETRY +2
        Abort
    ${Loop}
!macroend

; Only our own files, since the user may keep projects in this folder.
!macro DeleteTheApp
    !insertmacro DeleteProgram neurowire-window.exe
    !insertmacro DeleteProgram neurowire.exe
    Delete "$INSTDIR\THIRD-PARTY-NOTICES.txt"
    RMDir /r "$INSTDIR\_internal"
!macroend

!macro TellExplorer
    System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)" ; SHCNE_ASSOCCHANGED
!macroend

Function .onInit
    ${IfNot} ${RunningX64}
        MessageBox MB_ICONSTOP "Neurowire needs 64-bit Windows." /SD IDOK
        Abort
    ${EndIf}
FunctionEnd

Section
    !insertmacro DeleteTheApp
    SetOutPath "$INSTDIR"
    File /r "..\dist\neurowire\*"
    WriteUninstaller "$INSTDIR\uninstall.exe"

    SetOutPath "$DOCUMENTS" ; where the shortcut starts
    CreateShortcut "$SMPROGRAMS\Neurowire.lnk" "${WINDOW}"

    WriteRegStr HKCU "Software\Classes\.nwire" "" "Neurowire.Project"
    WriteRegStr HKCU "${KIND}" "" "Neurowire project"
    WriteRegStr HKCU "${KIND}\DefaultIcon" "" "${WINDOW},0"
    WriteRegStr HKCU "${KIND}\shell\open\command" "" '"${WINDOW}" "%1"'
    !insertmacro TellExplorer

    WriteRegStr HKCU "${LISTING}" DisplayName "Neurowire"
    WriteRegStr HKCU "${LISTING}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${LISTING}" DisplayIcon "${WINDOW}"
    WriteRegStr HKCU "${LISTING}" UninstallString '"$INSTDIR\uninstall.exe"'
    WriteRegDWORD HKCU "${LISTING}" NoModify 1
    WriteRegDWORD HKCU "${LISTING}" NoRepair 1
SectionEnd

Section Uninstall
    !insertmacro DeleteTheApp
    Delete "$INSTDIR\uninstall.exe"
    RMDir "$INSTDIR"
    Delete "$SMPROGRAMS\Neurowire.lnk"

    DeleteRegKey HKCU "Software\Classes\.nwire"
    DeleteRegKey HKCU "${KIND}"
    DeleteRegKey HKCU "${LISTING}"
    !insertmacro TellExplorer
SectionEnd
